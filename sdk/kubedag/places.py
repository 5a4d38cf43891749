"""The folders that DAG files expect."""

import os

POD_HOME = "/opt/airflow"
AIRFLOW_HOMES = (POD_HOME, "/usr/local/airflow", "/home/airflow/gcs")
WORKING_FOLDER = "/workspace"  # a workspace here is also the tasks' working folder


def located(folder: str) -> str:
    """A template folder that a file names by Airflow's usual home, or relative to it, as it is found here."""
    home = os.environ.get("AIRFLOW_HOME")
    if not home or os.path.isdir(folder):
        return folder
    usual = next((each for each in AIRFLOW_HOMES if f"{folder}/".startswith(f"{each}/")), None)
    inside = os.path.relpath(folder, usual) if usual else folder
    # A project with no `dags` folder is its own.
    return os.path.join(home, inside if os.path.isdir(f"{home}/dags") else inside.removeprefix("dags").lstrip("/"))
