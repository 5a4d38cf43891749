"""What the controller makes of a report, whoever wrote it."""

import asyncio
import base64
import os

import pytest

from kubedag_controller.folder_known import Wanted, check_content
from kubedag_controller.folder_plan import make_plan
from kubedag_controller.known import Dag
from kubedag_core import names
from kubedag_core.bundle_records import digest_of
from kubedag_core.folder import FileError
from kubedag_core.folder_report import CompiledDag, Content, Report, join_content, read_report, split_content
from kubedag_core.model import Invalid
from kubedag_core.revision import pack

BUNDLE = b"code"


def spec_of(dag_id, **more):
    source = {"bundle": digest_of(BUNDLE), "parts": 1, "file": "dags/x.py"}
    return {"dagId": dag_id, "schedule": "@daily", "source": source, "tasks": [{"id": "t"}], **more}


def compiled(dag_id, file=None, code="1", **more):
    return CompiledDag(file=file or f"{dag_id}.py", code=code, spec=spec_of(dag_id, **more))


def live(dag_id, folder="f", **more):
    notes = Wanted(f"{dag_id}.py", {}, None, "1").notes(spec_of(dag_id, **more)["source"]["bundle"])
    metadata = {"name": dag_id, "uid": dag_id, "resourceVersion": "1", "generation": 1}
    metadata |= {"labels": {names.FOLDER_LABEL: folder}, "annotations": notes}
    resource = {"metadata": metadata | {"creationTimestamp": "2027-01-01T00:00:00Z"}, "spec": spec_of(dag_id, **more)}
    dag = Dag(resource)
    dag.update(resource)
    return dag


def check(dags, broken=(), bundle=BUNDLE, **content):
    errors = [FileError(file=each, message="broken") for each in broken]
    return asyncio.run(check_content("digest", Content(dags=dags, bundle=bundle, errors=errors, **content)))


def plan(checked, *dags, prune=True):
    by_name = {dag.name: dag for dag in dags}
    return make_plan("f", checked, by_name, by_name.get, prune=prune)


def test_a_pause_is_no_difference_and_an_edit_by_hand_is():
    made = plan(check([compiled("a"), compiled("b")]), live("a", suspend=True), live("b", doc="by hand"))
    assert (made.in_step, made.write) == (1, ["b"])


def test_a_new_bundle_is_only_for_the_dags_whose_code_changed():
    later = check([compiled("a"), compiled("b"), compiled("c", code="2")], bundle=b"new code")
    made = plan(later, *map(live, "abc"))
    assert (made.in_step, made.write) == (2, ["c"])


def test_earlier_bundles_do_not_pile_up():
    sources = {
        name: {"bundle": digit * 64, "parts": 80, "file": "dags/x.py"} for name, digit in zip("abc", "122", strict=True)
    }
    made = plan(check([compiled(each) for each in "abc"]), *(live(name, source=sources[name]) for name in "abc"))
    assert (made.in_step, made.write) == (2, ["a"])


@pytest.mark.parametrize(
    ("content", "prune", "fate"),
    [
        pytest.param({}, True, "deleted", id="its file is gone"),
        pytest.param({}, False, "retired", id="no prune"),
        pytest.param({"files": ["old.py"]}, True, "retired", id="its file no longer makes it"),
        pytest.param({"broken": ["other.py"]}, True, "retired", id="another file is broken"),
        pytest.param({"broken": ["old.py"], "files": ["old.py"]}, True, "left", id="its file is broken"),
        pytest.param({"broken": ["new.py"], "broken_words": ["old"]}, True, "left", id="it moved into a broken file"),
        pytest.param({"dags": []}, True, "left", id="the folder is empty"),
    ],
)
def test_the_fate_of_a_dag_that_no_file_makes(content, prune, fate):
    checked = check(**{"dags": [compiled("kept")]} | content)
    first, then = (plan(checked, live("old", schedule=schedule), prune=prune) for schedule in ("@daily", None))
    assert (first.retire, first.delete) == ([] if fate == "left" else ["old"], [])
    assert then.delete == (["old"] if fate == "deleted" else [])


def test_the_dags_of_others_are_never_touched():
    made = plan(check([compiled("a")]), live("a", folder="g"), live("b", folder="g", schedule=None))
    assert (made.write, made.retire, made.delete) == ([], [], [])
    assert "belongs to the DAGFolder g" in made.errors[0].message


def test_a_report_sets_neither_a_pause_nor_another_bundle():
    foreign = {"bundle": "f" * 64, "parts": 9, "file": "dags/x.py"}
    assert check([compiled("a", suspend=False, source=foreign)]).dags["a"].fields == spec_of("a")


def test_a_bad_dag_in_a_report_stops_only_itself():
    cycle = compiled("cycle", tasks=[{"id": "t", "dependsOn": ["t"]}])
    shapeless = CompiledDag(file="shapeless.py", code="1", spec={"source": 3})
    checked = check([cycle, shapeless, compiled("a"), compiled("a", "again.py")])
    assert list(checked.dags) == ["a"]
    assert [each.file for each in checked.errors] == ["cycle.py", "shapeless.py", "again.py"]


def test_large_content_travels_in_parts_and_a_mix_of_two_is_noticed():
    content = Content(bundle=os.urandom(2_000_000))
    report, parts = split_content(content)
    assert len(parts) == 3 and all(len(base64.b64decode(each, validate=True)) < 2**20 for each in parts)
    assert join_content(report, parts) == content
    assert join_content(report, [*split_content(Content())[1], *parts[1:]]) is None


@pytest.mark.parametrize("text", [base64.b64encode(b"no gzip").decode(), pack(b"[1]"), pack(b'{"dags": [{}]}')])
def test_content_that_is_none_is_refused(text):
    with pytest.raises(Invalid, match="report cannot be read"):
        join_content(Report(digest=names.digest(text, length=32), parts=1), [text])


@pytest.mark.parametrize("text", ["{", '{"parts": 5000}', '{"commit": "\\u001b[2J"}'])
def test_a_report_that_is_none_is_refused(text):
    with pytest.raises(Invalid, match="report cannot be read"):
        read_report({"data": {"report": text}})
