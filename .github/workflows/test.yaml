name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    env:
      KUBEDAG_CLUSTER: kind
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test
      - name: Show the controller's log
        if: failure()
        run: |
          eval "$(make -s env)"
          kubectl -n tests logs deployment/tests-controller --tail 300
