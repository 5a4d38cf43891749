# Bash and Python tasks that pass values along: `kubedag run examples/manifests/hello.yaml`
apiVersion: kubedag.io/v1alpha1
kind: DAG
metadata:
  name: hello
spec:
  description: Count the orders of two shops and add them up
  params: {currency: EUR}
  files:
    shops.py: |
      from decimal import Decimal

      def takings(shop, prices, ds):
          print(f"{shop} sold {len(prices)} things on {ds}")
          return sum(Decimal(price) for price in prices)

      def total(ti, params):
          north, south = ti.xcom_pull(task_ids=["north", "south"])
          return f"{north + south} {params['currency']}"
  tasks:
    - id: start
    - id: north
      dependsOn: [start]
      python: {callable: "shops:takings", args: [North, ["4.20", "1.10"]]}
    - id: south
      dependsOn: [start]
      python: {callable: "shops:takings", kwargs: {shop: South, prices: ["9.99"]}}
    - id: total
      dependsOn: [north, south]
      python: {callable: "shops:total"}
    - id: announce
      dependsOn: [total]
      bash: {command: "echo \"On {{ ds }} we took {{ ti.xcom_pull(task_ids='total') }}\""}
