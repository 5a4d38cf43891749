import textwrap

import pytest

from kubedag.compiler import compile_path
from kubedag.runtime import NoSettings

HEAD = """\
from datetime import datetime, timedelta
from airflow import DAG
from airflow.decorators import task
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
"""


class Stored(NoSettings):
    def __init__(self, variables):
        self.variables = variables

    def variable(self, key):
        return self.variables.get(key)


class Project:
    """A folder with a dags folder in it."""

    def __init__(self, home):
        self.home = home

    def write(self, files):
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return self

    def dag(self, body, name="dags/d.py"):
        """A file in Airflow 2's spelling, with the usual imports."""
        return self.write({name: HEAD + textwrap.dedent(body)})

    def plain(self, *names):
        """Files with one DAG each, named as the file."""
        for name in names:
            dag_id = name.rpartition("/")[2].removesuffix(".py")
            self.dag(f"with DAG({dag_id!r}, schedule=None): EmptyOperator(task_id='t')", name)
        return self

    def compile(self, path=".", variables=None, **options):
        return compile_path(self.home / path, settings=Stored(variables or {}), **options)

    def ids(self, **options):
        return [each["spec"]["dagId"] for each in self.compile(**options).dags]

    def spec(self, body, **options):
        """The spec of a file's one DAG, with its tasks by id and the notes as one text."""
        compiled = self.dag(body).compile(**options)
        assert not compiled.errors
        (dag,) = compiled.dags
        return dag["spec"] | {"tasks": {t["id"]: t for t in dag["spec"]["tasks"]}, "notes": "\n".join(compiled.notes)}


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
