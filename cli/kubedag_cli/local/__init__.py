"""Runs with no cluster: the same rule and runner, with processes for pods and a folder for ConfigMaps."""
