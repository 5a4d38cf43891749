# Every kind of manifest task, run by the tests both locally and on the cluster.
apiVersion: v1
kind: ConfigMap
metadata: {name: tour-code}
data:
  shared.py: |
    def origin():
        return "from a ConfigMap"
---
apiVersion: kubedag.io/v1alpha1
kind: DAG
metadata: {name: tour}
spec:
  dagId: The_Tour
  params: {size: 1, colour: red}
  env: {LAYER: dag, ONLY_DAG: 7}
  filesFrom: [{configMap: tour-code}]
  files:
    greet.sh: echo "script on {{ ds }}"
    jobs/steps.py: |
      import asyncio, datetime, decimal, os, sys, time
      from kubedag import Variable

      VALUES = [datetime.date(2024, 2, 29), (1, "a"), {7}, decimal.Decimal("1.10")]

      def push(word, ti, *, count):
          ti.xcom_push("odd key/ü", VALUES)
          ti.xcom_push("large", os.urandom(700_000).hex())
          return [word, count]

      def pull(ti):
          return [ti.xcom_pull("push", key="odd key/ü") == VALUES, len(ti.xcom_pull("push", key="large"))]

      def context(ds, dag, **rest):
          return [ds, dag.dag_id, rest["logical_date"].year, dict(rest["params"]), rest["dag_run"].conf]

      async def later():
          await asyncio.sleep(0)
          return "awaited"

      def flaky(ti):
          if ti.try_number == 1:
              sys.exit(1)
          return ti.try_number

      def broken():
          print("the token is", Variable.get("api_token"))
          raise ValueError(f"no access with {Variable.get('api_token')} in {Variable.get('region')}")

      def crash(ti):
          ti.xcom_push("before", True)
          os._exit(3)

      def too_large():
          return "x" * 9_000_000
  tasks:
    - id: start
    - id: push
      dependsOn: [start]
      python: {callable: "jobs.steps:push", args: ["{{ var.value.region }}"], kwargs: {count: "{{ var.json.plan.n }}"}}
    - {id: pull, dependsOn: [push], python: {callable: "jobs.steps:pull"}}
    - {id: context, python: {callable: "jobs.steps:context"}}
    - {id: async, python: {callable: "jobs.steps:later"}}
    - {id: config_map, python: {callable: "shared:origin"}}
    - {id: config-map, python: {callable: "os.path:basename", args: [/in/the/image]}}
    - id: bash
      env: {LAYER: task}
      bash: {command: 'echo first; echo "$LAYER $ONLY_DAG $DAY $PWD"', env: {DAY: "{{ ds_nodash }}"}, cwd: /}
    - {id: script, bash: {script: greet.sh}}
    - {id: flaky, retries: 1, retryDelay: 1s, python: {callable: "jobs.steps:flaky"}}
    - {id: broken, python: {callable: "jobs.steps:broken"}}
    - {id: crash, python: {callable: "jobs.steps:crash"}}
    - {id: too_large, python: {callable: "jobs.steps:too_large"}}
    - {id: slow, timeout: 500ms, bash: {command: sleep 60}}
    - {id: skips, bash: {command: exit 99}}
    - {id: after_skip, dependsOn: [skips]}
    - {id: after_failure, dependsOn: [broken], bash: {command: echo never}}
    - {id: on_failure, dependsOn: [broken, pull], triggerRule: one_failed}
    - {id: timer, wait: {delay: 1h}}
