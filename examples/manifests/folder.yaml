# Deploys every DAG under dags/ of a repository, and keeps them in step with its branch. See docs/folders.md.
apiVersion: kubedag.io/v1alpha1
kind: DAGFolder
metadata: {name: analytics}
spec:
  git:
    url: https://git.example.com/data/analytics.git
    ref: main
    # kubectl create secret generic analytics-git --from-literal=username=deploy --from-literal=password=TOKEN
    secret: analytics-git
  path: dags
  image: registry.example.com/analytics:1.4   # built FROM the runner image, with what the DAGs import
  defaults: {retries: 2}
