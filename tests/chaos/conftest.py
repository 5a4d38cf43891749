"""These tests break the cluster or a release, so they run alone: `make chaos`."""

from tests.cluster.conftest import cluster_environment, served_namespaces, space  # noqa: F401
