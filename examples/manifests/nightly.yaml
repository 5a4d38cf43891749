# A schedule in a time zone, retries, and a second DAG that runs when the first has updated an asset.
apiVersion: kubedag.io/v1alpha1
kind: DAG
metadata:
  name: nightly
spec:
  schedule: "0 22 * * *"
  timezone: Europe/Berlin
  defaults: {retries: 2, retryDelay: 1m, retryBackoff: 2, timeout: 30m}
  tasks:
    - id: export
      bash: {command: "echo exported {{ ds }}"}
      outlets: ["s3://shop/orders"]
    - id: alarm
      dependsOn: [export]
      triggerRule: one_failed
      bash: {command: "echo the export failed; exit 1"}
      retries: 0
---
apiVersion: kubedag.io/v1alpha1
kind: DAG
metadata:
  name: report
spec:
  assets: ["s3://shop/orders"]
  tasks:
    - id: summarize
      bash: {command: "echo {{ triggering_asset_events | length }} asset changed"}
