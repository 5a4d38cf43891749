"""How soon a commit to a folder of 200 DAGs is live. Needs the cluster and images of `make provider-images`.

    eval "$(make -s env)" && python -m benchmarks.folders [--edits-only]

Times count from the commit, so they include up to the 1 s interval at which the folder looks for one. They end when
the folder's status names the commit: all its DAGs are then in step, and every new run uses the new code.
"""

import statistics
import sys
import time

from benchmarks.loading import FILE
from kubedag_core import api, names
from tests.cluster.folder_git import Folder, GitServer
from tests.cluster.namespace import Namespace

DAGS = 200
REPEATS = 5


def file(number: int, note: str = "") -> dict[str, str]:
    text = FILE.format(number=number, minute=number % 60).replace("datetime(2024", "datetime(2100")
    return {f"dags/dag_{number}.py": text.replace("return value", f"return value{note}")}


def wait_for_rest(space: Namespace, folder: Folder) -> None:
    """Until the controller has saved the status of every DAG, so that one round does not slow the next."""

    def versions() -> list[str]:
        found = space.list("dags", {names.FOLDER_LABEL: folder.name}, accept=api.METADATA_ONLY)
        return [each["metadata"]["resourceVersion"] for each in found]

    before = None
    while before != (before := versions()):
        time.sleep(3)


def seconds_until_live(git: GitServer, folder: Folder, files: dict[str, str]) -> float:
    wait_for_rest(git.space, folder)
    commit = git.commit("many", files)
    start = time.monotonic()
    folder.reaches("Synced", commit=commit, dagCount=DAGS)
    return time.monotonic() - start


def main() -> None:
    space = Namespace("default")
    git = GitServer(space)
    commit = git.commit("many", {name: text for number in range(DAGS) for name, text in file(number).items()})
    folder = Folder(space, "benchmark", git={"url": git.url("many")})
    try:
        folder.reaches("Synced", commit=commit, dagCount=DAGS)
        times = [seconds_until_live(git, folder, file(number, " * 2")) for number in range(REPEATS)]
        spread = f"{min(times):.1f} to {max(times):.1f}"
        print(f"An edit to one of {DAGS} DAG files: {statistics.median(times):.1f} s ({spread})", flush=True)
        if "--edits-only" not in sys.argv:
            seconds = seconds_until_live(git, folder, {"plugins/shared.py": "VALUE = 1"})
            print(f"An edit to a module that all {DAGS} DAGs can reach: {seconds:.1f} s")
    finally:
        folder.delete()
        space.delete("pods", git.name)
        space.call("DELETE", api.path("dags", space.name, labelSelector=f"{names.FOLDER_LABEL}={folder.name}"))


if __name__ == "__main__":
    main()
