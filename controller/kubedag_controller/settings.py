"""What the chart tells the controller, as JSON in KUBEDAG_SETTINGS."""

from kubedag_core.model import Duration, Model, Object
from kubedag_core.task import PodOptions


class Settings(Model, kw_only=True):
    namespaces: list[str]
    """The namespaces whose DAGs are served."""
    home: str
    """The controller's own namespace, which holds its Lease."""
    account: str
    """The controller's service account, which no task may use; also the name of its Lease."""
    task_account: str = "kubedag-task"
    task: PodOptions
    """The chart's layer of every task pod."""
    task_env: list[Object] = []
    """Settings for the runner: mail, the object store."""
    max_task_pods: int = 200
    """Per namespace."""
    pod_retention: Duration = "30s"
    """How long a finished pod stays for `kubectl logs` and `describe`."""
    startup_deadline: Duration = "10m"
    """How long a pod that has a node may take to start."""
    start_ahead: int = 8
    """How many pods of a namespace may stand by."""
    resync: Duration = "60s"
    """How often what is known is compared with the API server."""
    log_level: str = "info"
