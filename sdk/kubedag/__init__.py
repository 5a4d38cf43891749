"""What DAG authors import: `from kubedag import DAG, task`. Each name is loaded when it is first asked for."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .asset_decorator import asset as asset
    from .assets import Asset as Asset
    from .baseoperator import BaseOperator as BaseOperator
    from .dags import DAG as DAG
    from .dags import dag as dag
    from .decorators import task as task
    from .decorators import task_group as task_group
    from .edges import chain as chain
    from .groups import TaskGroup as TaskGroup
    from .operators.bash import BashOperator as BashOperator
    from .operators.empty import EmptyOperator as EmptyOperator
    from .operators.python import PythonOperator as PythonOperator
    from .params import Param as Param
    from .runtime import get_current_context as get_current_context
    from .variables import Variable as Variable


def __getattr__(name: str) -> Any:
    """The names of `airflow.sdk`, of its exceptions, and of the standard operators and sensors."""
    # Python also asks here for a submodule that is not imported yet.
    if name[0].isupper() or name in _FUNCTIONS:
        from .aliases import resolve, table

        for module, names in table().items():
            if name in names and module.startswith(("airflow.sdk", "airflow.providers.standard")):
                return resolve(names[name])
    raise AttributeError(f"kubedag has no {name!r}")


_FUNCTIONS = (
    *("asset", "chain", "chain_linear", "cross_downstream", "dag", "get_current_context", "get_parsing_context"),
    *("literal", "setup", "task", "task_group", "teardown"),
)
