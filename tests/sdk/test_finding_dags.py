"""Which files of a folder are imported, and what happens when one is broken."""

import pytest


def test_subfolders_odd_names_and_factories(project):
    project.plain("dags/team/01-first.py", "dags/email.py")
    project.dag("""
        def make(name):
            dag = DAG(name, schedule=None)
            EmptyOperator(task_id="t", dag=dag)
            return dag
        for name in "ab":
            globals()[name] = make(name)
        make("never_kept")
    """)
    project.write({"dags/unrelated.py": "raise SystemExit('not a pipeline')"})
    assert project.ids() == ["01-first", "a", "b", "email"]


def test_local_modules_come_from_every_usual_place(project):
    modules = ("dags/lib/a.py", "plugins/b.py", "include/c.py", "includes/d.py", "shared/e.py")
    project.write({name: f"NAME = {name[-4]!r}" for name in modules})
    spec = project.spec("""
        import b
        from lib import a
        from dags.lib.a import NAME
        from include import c
        from includes import d
        from shared import e
        with DAG("x", schedule=None):
            EmptyOperator(task_id="".join(each.NAME for each in (a, b, c, d, e)))
    """)
    assert list(spec["tasks"]) == ["abcde"]


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ("old/  # a folder", ["keep", "x_test"]),
        ("*_test.py", ["gone", "keep"]),
        (r".*_test\.py", ["gone", "keep"]),
        ("test", ["gone", "keep"]),
        ("**/gone.py\n\n[", ["keep", "x_test"]),
    ],
)
def test_airflowignore(project, lines, left):
    project.plain("dags/keep.py", "dags/x_test.py", "dags/old/gone.py").write({"dags/.airflowignore": lines})
    assert project.ids() == left


def test_airflowignore_is_globs_alone_to_airflow_3(project):
    project.plain("dags/latest.py").write({"dags/.airflowignore": "test"})
    assert project.ids(airflow=3) == ["latest"]


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("x = (", 7, "SyntaxError"),
        ("\nimport no_such_package", 8, "no_such_package to the requirements"),
        ("from airflow.providers.zendesk.hooks.zendesk import ZendeskHook", 7, "apache-airflow-providers-zendesk"),
        ("import sys; sys.exit(3)", 7, "SystemExit: 3"),
        ("import faulty", 7, "ZeroDivisionError: division by zero (in plugins/faulty.py:2)"),
        ("Variable.get('absent')", 7, "kubedag variables set"),
        ("with DAG('x'): EmptyOperator(task_id='t', retrys=1)", 7, "did you mean 'retries'"),
        ("with DAG('x'): EmptyOperator(task_id='t', trigger_rule='any')", 7, "unknown trigger_rule 'any'"),
        ("with DAG('x'): [EmptyOperator(task_id='t') for _ in 'ab']", 7, "already has a task"),
        ("with DAG('x'):\n t = EmptyOperator(task_id='t'); t >> t", 7, "cycle"),
        ("with DAG('x'): EmptyOperator(task_id='t') >> task(print)", 7, "call the decorated function"),
        ("with DAG('x'): task(lambda a: a, task_id='t')()", 7, "missing a required argument: 'a'"),
        ("d = DAG('x', schedule='61 * * * *')", 7, "spec.schedule"),
        ("d = DAG('good', schedule=None)", 7, "dags/a/good.py has a DAG with this id"),
        ("from airflow.models import DagRun; DagRun.find('x')", 7, "needs Airflow's database"),
    ],
)
def test_a_broken_file_is_named_and_spares_the_rest(project, body, line, words):
    project.plain("dags/a/good.py").write({"plugins/faulty.py": "\n1 / 0"}).dag(body, "dags/b/bad.py")
    compiled = project.compile()
    ((file, number, message),) = compiled.errors
    assert (file, number) == ("dags/b/bad.py", line)
    assert words in message
    assert [each["spec"]["dagId"] for each in compiled.dags] == ["good"]


def test_an_import_that_hangs_is_cut_off(project, monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT", "0.05")
    (error,) = project.dag("import signal; signal.pause()").compile().errors
    assert "took longer than 0.05 s" in error.message


def test_a_file_does_not_see_what_another_changed(project):
    project.write({"dags/shared.py": "ARGS = {'retries': 1}"})
    for name, change in (("a", "ARGS['retries'] = 5; os.environ['SUFFIX'] = '!'"), ("b", "")):
        made = f"with DAG({name!r}, default_args=ARGS): EmptyOperator(task_id='t', doc=os.environ.get('SUFFIX'))"
        project.dag(f"import os\nfrom shared import ARGS\n{change}\n{made}", f"dags/{name}.py")
    tasks = [each["spec"]["tasks"][0] for each in project.compile().dags]
    assert tasks == [{"id": "t", "retries": 5, "doc": "!"}, {"id": "t", "retries": 1}]


def test_a_dag_belongs_to_its_own_file_though_another_imports_it(project):
    compiled = project.plain("dags/z.py").dag("import z").compile()
    assert not compiled.errors
    assert [each["spec"]["source"]["file"] for each in compiled.dags] == ["dags/z.py"]


def test_compile_prints_manifests_alone_and_reports_errors(project, cli):
    project.plain("dags/good.py").dag("import os; print('noise'); os.system('echo noise'); 1 / 0")
    done = cli("compile", project.home, "--offline", "--image", "mine", "--mount", "data:/data", "-o", "json", code=1)
    bundle, dag = done.json()["items"]
    assert (bundle["kind"], dag["spec"]["image"]) == ("ConfigMap", "mine")
    assert dag["spec"]["mounts"] == [{"claim": "data", "path": "/data"}]
    assert "Import error: dags/d.py:7: ZeroDivisionError" in done.stderr
