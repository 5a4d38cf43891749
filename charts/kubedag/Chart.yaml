apiVersion: v2
name: kubedag
description: Airflow's DAGs on Kubernetes, with no Airflow to operate
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
