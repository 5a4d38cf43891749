# Written by `make crds` from the types in core/. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dagfolders.kubedag.io
spec:
  group: kubedag.io
  scope: Namespaced
  names:
    kind: DAGFolder
    plural: dagfolders
    singular: dagfolder
    categories:
    - kubedag
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: DAGs
      type: integer
      jsonPath: .status.dagCount
    - name: Errors
      type: integer
      jsonPath: .status.errorCount
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
    - name: Ref
      type: string
      jsonPath: .spec.git.ref
      priority: 1
    - name: Commit
      type: string
      jsonPath: .status.commit
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A folder of Airflow files, whose DAGs are kept in step with it. The pod options go to all its DAGs.
        required:
        - spec
        properties:
          spec:
            type: object
            description: A folder of Airflow files, whose DAGs are kept in step with it. The pod options go to all its DAGs.
            properties:
              image:
                type: string
                description: 'The task''s image. It must hold kubedag''s runner: build it FROM the runner image.'
              env:
                x-kubernetes-preserve-unknown-fields: true
                description: 'Environment variables: a map of names to values, or a list as in a container.'
              resources:
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
                description: Requests and limits, as in a container.
              podTemplate:
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
                description: A pod's metadata and spec, merged into the task's pod. The task's container is named `task`.
              git:
                type: object
                description: A git repository.
                required:
                - url
                properties:
                  url:
                    type: string
                    description: An https, http, ssh or git URL, or user@host:path. It may not hold credentials.
                  ref:
                    type: string
                    description: 'A branch, a tag or a whole commit hash. Default: the remote''s default branch.'
                  secret:
                    type: string
                    description: A Secret with `username` and `password`, or `ssh-privatekey` and `known_hosts`; `ca.crt`
                      for a private CA.
              volume:
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
                description: 'In place of git: a volume as in a pod, without its name, such as {persistentVolumeClaim: {claimName:
                  dags}}.'
              path:
                type: string
                description: The folder within the repository or volume. With neither, an absolute path in the image.
              interval:
                x-kubernetes-int-or-string: true
                description: 'How often to look for changed files, Variables and connections. Default: 30s.'
              recompileInterval:
                x-kubernetes-int-or-string: true
                description: 'How often to compile though none of those changed, for files that read other things. Default:
                  5m.'
              prune:
                type: boolean
                description: 'Delete a DAG, with its runs, once its file is gone. Default: keep it, without its schedule.'
              suspend:
                type: boolean
                description: Stop syncing. The DAGs go on running.
              airflow:
                type: integer
                enum:
                - 2
                - 3
                description: 'The Airflow version that the files are written for. Default: told from each file.'
              defaults:
                type: object
                description: Settings that a task can take from the DAG's defaults.
                properties:
                  image:
                    type: string
                    description: 'The task''s image. It must hold kubedag''s runner: build it FROM the runner image.'
                  env:
                    x-kubernetes-preserve-unknown-fields: true
                    description: 'Environment variables: a map of names to values, or a list as in a container.'
                  resources:
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    description: Requests and limits, as in a container.
                  podTemplate:
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    description: A pod's metadata and spec, merged into the task's pod. The task's container is named `task`.
                  triggerRule:
                    type: string
                    enum:
                    - all_done
                    - all_done_min_one_success
                    - all_done_setup_success
                    - all_failed
                    - all_skipped
                    - all_success
                    - always
                    - none_failed
                    - none_failed_min_one_success
                    - none_skipped
                    - one_done
                    - one_failed
                    - one_success
                    description: 'Which upstream states let the task run. Default: all_success.'
                  retries:
                    type: integer
                    minimum: 0
                    maximum: 1000000
                    description: 'How often to try again after a failure. Default: 0.'
                  retryDelay:
                    x-kubernetes-int-or-string: true
                    description: 'The pause before a retry, such as 30s. Default: 5m.'
                  retryBackoff:
                    type: number
                    minimum: 1
                    maximum: 100
                    description: 'The factor by which the pause grows with each retry. Default: 1.'
                  maxRetryDelay:
                    x-kubernetes-int-or-string: true
                    description: 'The longest pause that back-off may reach. Default: 24h.'
                  timeout:
                    x-kubernetes-int-or-string: true
                    description: 'How long one try may run. Default: no limit.'
                  params:
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    description: Values for `params`, over those of the DAG.
                  pool:
                    type: string
                    description: The pool, from the ConfigMap kubedag-pools, whose slots the task takes.
                  poolSlots:
                    type: integer
                    minimum: 1
                    maximum: 1000000
                    description: 'How many slots it takes. Default: 1.'
                  priorityWeight:
                    type: integer
                    description: 'Tasks with a higher weight get free slots first. Default: 1.'
                  maxActive:
                    type: integer
                    minimum: 1
                    maximum: 1000000
                    description: How many instances of the task may run at once, over all runs.
                  maxActivePerRun:
                    type: integer
                    minimum: 1
                    maximum: 1000000
                    description: How many mapped instances of the task may run at once in one run.
                  dependsOnPast:
                    type: boolean
                    description: Wait until this task succeeded or was skipped in the previous run.
                  waitForDownstream:
                    type: boolean
                    description: As dependsOnPast, and also for the tasks directly after it in the previous run.
                  email:
                    type: array
                    items:
                      type: string
                    description: Who gets mail when the task fails or retries.
                  emailOnFailure:
                    type: boolean
                    description: 'Send mail when the task fails. Default: true.'
                  emailOnRetry:
                    type: boolean
                    description: 'Send mail when the task will be retried. Default: true.'
              workspace:
                type: object
                description: One volume for each run, seen by all its tasks and removed with the run.
                required:
                - path
                properties:
                  path:
                    type: string
                    description: Where tasks see it.
                  size:
                    type: string
                    description: 'The size to claim. Default: 1Gi.'
                  storageClass:
                    type: string
                    description: 'Default: the cluster''s.'
                  accessMode:
                    type: string
                    enum:
                    - ReadWriteMany
                    - ReadWriteOnce
                    description: With ReadWriteOnce, the default, the run's pods keep to one node.
              mounts:
                type: array
                items:
                  type: object
                  description: An existing PersistentVolumeClaim, for output that must last.
                  required:
                  - claim
                  - path
                  properties:
                    claim:
                      type: string
                      description: The claim's name.
                    path:
                      type: string
                      description: Where tasks see it.
                    subPath:
                      type: string
                      description: 'The folder of the volume to mount. Default: all of it.'
                    readOnly:
                      type: boolean
                      description: Mount it read-only.
                description: Existing claims that every task sees.
              historyLimit:
                type: integer
                minimum: 0
                maximum: 1000000
                description: 'How many finished runs each DAG keeps. Default: 25.'
              syncPod:
                type: object
                description: One more layer for the pod that fetches and compiles the folder, and for no task.
                properties:
                  image:
                    type: string
                    description: 'The task''s image. It must hold kubedag''s runner: build it FROM the runner image.'
                  env:
                    x-kubernetes-preserve-unknown-fields: true
                    description: 'Environment variables: a map of names to values, or a list as in a container.'
                  resources:
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    description: Requests and limits, as in a container.
                  podTemplate:
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    description: A pod's metadata and spec, merged into the task's pod. The task's container is named `task`.
            x-kubernetes-validations:
            - rule: '!(has(self.git) && has(self.volume))'
              message: give git or volume, not both
          status:
            type: object
            description: What the controller has seen and done.
            properties:
              observedGeneration:
                type: integer
                description: The generation of the spec that this status is about.
              conditions:
                type: array
                items:
                  type: object
                  description: One aspect of a resource's state, for `kubectl wait`.
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                      description: The aspect.
                    status:
                      type: string
                      enum:
                      - 'False'
                      - 'True'
                      - Unknown
                      description: Whether it holds.
                    reason:
                      type: string
                      description: Why, in one word.
                    message:
                      type: string
                      description: Why, for people.
                    lastTransitionTime:
                      type: string
                      format: date-time
                      description: When the status last changed.
                description: Ready is true when every file was imported and every DAG is in step.
              commit:
                type: string
                description: The commit that was synced last.
              dagCount:
                type: integer
                description: How many DAGs are in step with their files.
              errorCount:
                type: integer
                description: How many import errors there are.
              importErrors:
                type: array
                items:
                  type: object
                  description: Why a file, or one of its DAGs, was not deployed.
                  required:
                  - file
                  - message
                  properties:
                    file:
                      type: string
                      description: The file's path in the repository or project.
                    line:
                      type: integer
                      minimum: 0
                      maximum: 1000000
                      description: The line, if the cause has one.
                    message:
                      type: string
                      description: The cause.
                description: The first 100 of them. The last good version of each DAG keeps running.
              retired:
                type: array
                items:
                  type: string
                description: The names of the first 100 DAGs that no file makes any more. They keep their runs, and have no
                  schedule.
              notes:
                type: array
                items:
                  type: string
                description: What the compiler wants its user to know.
