"""Write the graphs that real Airflow makes of DAG files. compat.py runs this with Airflow's interpreter.

Usage: compat_graphs.py OUTPUT [FILE_OR_FOLDER]...
"""

import importlib
import json
import sys
from pathlib import Path

import airflow


def describe(task):
    in_mapped_group = task.get_closest_mapped_task_group() is not None
    return {
        "upstream": sorted(task.upstream_task_ids),
        "trigger_rule": getattr(task.trigger_rule, "value", task.trigger_rule),
        "retries": task.retries,
        "retry_delay": task.retry_delay.total_seconds(),
        "mapped": in_mapped_group or "Mapped" in type(task).__name__,
        "role": "setup" if task.is_setup else "teardown" if task.is_teardown else None,
        "group": task.task_group.group_id,
    }


def main(output, *paths):
    old = airflow.__version__.startswith("2.")
    dagbag = importlib.import_module("airflow.models.dagbag" if old else "airflow.dag_processing.dagbag")
    package = Path(airflow.__file__).parent
    examples = [package / "example_dags", package / "providers" / "standard" / "example_dags"]
    files = {}
    for path in [Path(each).resolve() for each in paths] or filter(Path.exists, examples):
        sys.path.append(str(path))
        bag = dagbag.DagBag(str(path))
        for dag in bag.dags.values():
            files.setdefault(dag.fileloc, {})[dag.dag_id] = {task.task_id: describe(task) for task in dag.tasks}
    Path(output).write_text(json.dumps(files))


if __name__ == "__main__":
    main(*sys.argv[1:])
