"""The kubedag command: local runs, work on a cluster, and the web page."""
