# The namespaces whose DAGs are served. They must exist. Default: the release's own.
namespaces: []

controller:
  # Built from controller/Dockerfile.
  image: localhost/kubedag-controller:dev
  imagePullPolicy: IfNotPresent
  imagePullSecrets: []
  # A second replica waits for the Lease and takes over if the first one dies.
  replicas: 1
  # debug, info or warning. The log is JSON lines.
  logLevel: info
  resources:
    requests: {cpu: 50m, memory: 128Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # How often the controller compares what it knows with the API server.
  resync: 60s

# The first layer of every task pod. A DAG, its defaults and then the task add to it.
task:
  # Built from runner/Dockerfile.
  image: localhost/kubedag-runner:dev
  # A map of names to values, or a list as in a container.
  env: {}
  resources: {}
  # A pod's metadata and spec. The task's container is named `task`.
  podTemplate:
    spec:
      # The runner image's user. The group makes volumes writable.
      securityContext: {runAsUser: 50000, fsGroup: 50000, fsGroupChangePolicy: OnRootMismatch}

# How many task pods may run at once in each namespace.
maxTaskPods: 200
# How many pods of a namespace may be started ahead of their turn. 0 turns that off.
startAhead: 8
# How long a finished pod stays. Its log is kept with the run either way.
podRetention: 30s
# How long a pod that has a node may take to start, image pull included, before its task fails.
startupDeadline: 10m

taskAccount:
  # For the service account that tasks run as, such as a cloud role.
  annotations: {}
  # Service accounts of your own, by name, that tasks may choose in a podTemplate. They get the same rights and limits.
  others: []

podLauncher:
  # Adds the service account kubedag-pod-launcher, which may create pods, for KubernetesPodOperator.
  # Whoever can create pods can read every Secret of the namespace.
  enabled: false

# For EmailOperator, emailOnFailure and emailOnRetry. Without a host, tasks use the connection smtp_default.
smtp:
  host: ""
  port: 587
  from: ""
  starttls: true
  ssl: false
  user: ""
  # A Secret, in each served namespace, with the key `password`.
  passwordSecret: ""

objectStore:
  # Where large XComs and whole logs go, such as s3://bucket/kubedag, gs://... or az://...
  # Credentials come from the task's environment or service account.
  url: ""

ui:
  # Runs the web page in the cluster, as the Service RELEASE-ui. Each visitor signs in with their own Kubernetes token.
  # It speaks plain HTTP: reach it with `kubectl port-forward`, or through an Ingress with TLS.
  enabled: false
  # Built from cli/Dockerfile. It is pulled and placed like the controller.
  image: localhost/kubedag-cli:dev
  # The host names of that Ingress. Any other name but localhost is refused.
  hosts: []
  resources:
    requests: {cpu: 10m, memory: 96Mi}

podMonitor:
  # Needs the Prometheus operator.
  enabled: false
  labels: {}

crds:
  # Turn off for a second release in one cluster. The CRDs, and so all DAGs and runs, stay after an uninstall.
  install: true
