"""How soon a commit to a folder of 200 DAGs is live. Needs the cluster and images of `make provider-images`.

    eval "$(make -s env)" && python -m benchmarks.folders

Times count from the commit, so they include up to the 1 s interval at which the folder looks for one. A DAG is live
when its resource names the new code: every run made from then on uses it.
"""

import statistics
import time

from benchmarks.loading import FILE
from kubedag_core import api, names
from tests.cluster.folder_git import Folder, GitServer
from tests.cluster.namespace import Namespace, eventually

DAGS = 200
REPEATS = 3


def file(number: int, note: str = "") -> dict[str, str]:
    text = FILE.format(number=number, minute=number % 60).replace("datetime(2024", "datetime(2100")
    return {f"dags/dag_{number}.py": text.replace("return value", f"return value{note}")}


def wait_for_rest(space: Namespace) -> None:
    """Until the controller has stored every revision and status, so that one round does not slow the next."""

    def versions() -> list[str]:
        found = (each for kind in ("dags", "configmaps") for each in space.list(kind, {}, accept=api.METADATA_ONLY))
        return [each["metadata"]["resourceVersion"] for each in found]

    before = None
    while before != (before := versions()):
        time.sleep(3)


def one_edit(space: Namespace, git: GitServer, folder: Folder, note: str) -> tuple[float, float]:
    """Seconds until the edited DAG is live, and until all are."""
    name = names.resource(f"dag_{DAGS - 1}")
    source = space.get("dags", name)["spec"]["source"]
    wait_for_rest(space)
    commit = git.commit("many", file(DAGS - 1, note))
    start = time.monotonic()
    eventually(lambda: space.get("dags", name)["spec"]["source"] != source)
    edited = time.monotonic() - start
    folder.reaches("Synced", commit=commit, dagCount=DAGS)
    return edited, time.monotonic() - start


def main() -> None:
    space = Namespace("default")
    git = GitServer(space)
    commit = git.commit("many", {name: text for number in range(DAGS) for name, text in file(number).items()})
    start = time.monotonic()
    folder = Folder(space, "benchmark", git={"url": git.url("many")})
    try:
        folder.reaches("Synced", commit=commit, dagCount=DAGS)
        print(f"A new folder of {DAGS} DAGs of 10 tasks, its pod's start included: {time.monotonic() - start:.1f} s")
        rounds = [one_edit(space, git, folder, f" * {number}") for number in range(REPEATS)]
        for what, times in zip(("the edited DAG is live", f"all {DAGS} are"), zip(*rounds, strict=True), strict=True):
            print(f"After a commit, {what}: {statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f})")
    finally:
        folder.delete()
        space.delete("pods", git.name)
        space.call("DELETE", api.path("dags", space.name, labelSelector=f"{names.FOLDER_LABEL}={folder.name}"))


if __name__ == "__main__":
    main()
