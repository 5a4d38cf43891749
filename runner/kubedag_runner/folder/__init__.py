"""The programs of a DAGFolder's pod: one container fetches from git, the other compiles and reports."""
