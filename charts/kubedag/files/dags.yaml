# Written by `make crds` from the types in core/. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dags.kubedag.io
spec:
  group: kubedag.io
  scope: Namespaced
  names:
    kind: DAG
    plural: dags
    singular: dag
    categories:
    - kubedag
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Schedule
      type: string
      jsonPath: .spec.schedule
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Next run
      type: string
      jsonPath: .status.nextRun
    - name: Active
      type: integer
      jsonPath: .status.activeRuns
    - name: Last result
      type: string
      jsonPath: .status.lastState
    - name: Last ended
      type: date
      jsonPath: .status.lastEnded
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
    - name: Id
      type: string
      jsonPath: .spec.dagId
      priority: 1
    - name: Tasks
      type: integer
      jsonPath: .status.taskCount
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A graph of tasks, and when to run it.
        required:
        - spec
        properties:
          spec:
            type: object
            description: A graph of tasks, and when to run it.
            required:
            - tasks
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
              dagId:
                type: string
                minLength: 1
                maxLength: 250
                description: 'The Airflow id. Default: the resource''s name.'
              description:
                type: string
                description: What the DAG is for.
              doc:
                type: string
                description: Longer notes.
              tags:
                type: array
                items:
                  type: string
                description: Words to find the DAG by.
              airflow:
                type: integer
                enum:
                - 2
                - 3
                description: 'The Airflow version whose dates and context the DAG expects. Default: 3.'
              schedule:
                type: string
                description: Cron, a preset such as @daily, @once, @continuous, or an interval such as 90m. Omit it for manual
                  runs.
              timetable:
                type: object
                description: Finer control of the schedule.
                properties:
                  dataIntervals:
                    type: boolean
                    description: 'Whether a run covers the time between two ticks and starts at its end. Default: only when
                      `airflow` is 2.'
                  lookback:
                    x-kubernetes-int-or-string: true
                    description: 'Without dataIntervals: how far the data interval reaches back from the tick.'
                  crons:
                    type: array
                    items:
                      type: string
                    description: More cron expressions, whose ticks are added to the schedule's.
                  dates:
                    type: array
                    items:
                      type: string
                    description: 'In place of a schedule: the moments at which to run.'
                  months:
                    type: integer
                    minimum: 1
                    maximum: 1000000
                    description: 'In place of a schedule: an interval of calendar months.'
              assets:
                type: array
                items:
                  x-kubernetes-preserve-unknown-fields: true
                description: 'Run when all these assets were updated. An item is a URI, {any: [items]} or {all: [items]}.'
              timezone:
                type: string
                description: 'The zone of the schedule and of dates with no offset, such as Europe/Berlin. Default: UTC.'
              startDate:
                type: string
                description: 'The first logical date. `today-2d` and `now-1h` count from the DAG''s creation. Default: its
                  creation.'
              endDate:
                type: string
                description: The last logical date.
              catchup:
                type: boolean
                description: 'Run every tick since startDate, not just the latest. Unset with airflow 2: every tick since
                  the first run.'
              suspend:
                type: boolean
                description: Start no scheduled runs. Runs under way and manual runs go on.
              suspendAtFirst:
                type: boolean
                description: Stay suspended until `suspend` is set.
              maxActiveRuns:
                type: integer
                minimum: 1
                maximum: 1000000
                description: 'How many runs may be under way at once. Default: 16.'
              maxActiveTasks:
                type: integer
                minimum: 1
                maximum: 1000000
                description: 'How many of the DAG''s tasks may run at once, over all its runs. Default: no limit of its own.'
              maxFailedRuns:
                type: integer
                minimum: 1
                maximum: 1000000
                description: Suspend the DAG after this many failed runs in a row.
              runTimeout:
                x-kubernetes-int-or-string: true
                description: Fail a run that takes longer.
              failFast:
                type: boolean
                description: End the run's other tasks, apart from teardowns, as soon as one fails.
              historyLimit:
                type: integer
                minimum: 0
                maximum: 1000000
                description: 'How many finished runs to keep. Default: 25.'
              startAhead:
                type: boolean
                description: 'Let a task''s pod start while its upstream still runs, and wait there. Default: true.'
              params:
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
                description: Values for `params`. A run's conf overrides them.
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
              files:
                type: object
                x-kubernetes-map-type: atomic
                additionalProperties:
                  type: string
                description: Small code and other files, by relative path. Python tasks can import them.
              filesFrom:
                type: array
                items:
                  type: object
                  description: A source of files.
                  required:
                  - configMap
                  properties:
                    configMap:
                      type: string
                      description: A ConfigMap whose keys are file names. Each run keeps the content it started with.
                description: More files, from ConfigMaps.
              source:
                type: object
                description: The Python file that defines the DAG. Written by `kubedag compile`.
                required:
                - bundle
                - file
                properties:
                  bundle:
                    type: string
                    pattern: ^[0-9a-f]{20,64}$
                    description: The digest of the code bundle.
                  parts:
                    type: integer
                    minimum: 1
                    maximum: 1000000
                    description: How many ConfigMaps hold the bundle.
                  file:
                    type: string
                    description: The file's path in the bundle.
              callbacks:
                type: array
                items:
                  type: string
                  enum:
                  - failure
                  - success
                description: The ends of a run for which the source file has callbacks.
              tasks:
                type: array
                maxItems: 5000
                items:
                  type: object
                  description: One task. With no action it is an empty task, which gets no pod.
                  required:
                  - id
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
                    id:
                      type: string
                      minLength: 1
                      maxLength: 250
                      description: 'The task''s id, unique in the DAG: letters, digits, dots, dashes and underscores.'
                    dependsOn:
                      type: array
                      items:
                        type: string
                      description: The ids of the tasks directly before it.
                    startDate:
                      type: string
                      format: date-time
                      description: Skip the task in runs with an earlier logical date, backfills apart.
                    endDate:
                      type: string
                      format: date-time
                      description: Skip the task in runs with a later logical date, backfills apart.
                    python:
                      type: object
                      description: Call a Python function. Its return value becomes the XCom `return_value`.
                      required:
                      - callable
                      properties:
                        callable:
                          type: string
                          description: The function, as module:name.
                        args:
                          type: array
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          description: Positional arguments. Strings are templates.
                        kwargs:
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                          description: Keyword arguments. Strings are templates.
                    bash:
                      type: object
                      description: Run Bash. Its last line of output becomes the XCom `return_value`.
                      properties:
                        command:
                          type: string
                          description: The command; a template.
                        script:
                          type: string
                          description: 'In place of a command: the name of one of the DAG''s files, or the script''s text;
                            a template.'
                        env:
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                          description: Variables added to the environment. Values are templates.
                        cwd:
                          type: string
                          description: 'The working folder. Default: a temporary one, removed afterwards.'
                      x-kubernetes-validations:
                      - rule: has(self.command) != has(self.script)
                        message: give either command or script
                    operator:
                      type: object
                      description: Run an operator class, such as one from an Airflow provider.
                      required:
                      - class
                      properties:
                        class:
                          type: string
                          description: The class's import path.
                        args:
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                          description: Its constructor's arguments.
                    wait:
                      type: object
                      description: Wait, with no pod, for a time or for another DAG. Give one of until, delay and dag.
                      properties:
                        until:
                          type: string
                          description: A moment, or a time of day such as "06:30" on the day that the run's data interval
                            ends.
                        delay:
                          x-kubernetes-int-or-string: true
                          description: A time after the end of the run's data interval.
                        dag:
                          type: string
                          description: The id of a DAG whose run of the same logical date to wait for.
                        tasks:
                          type: array
                          items:
                            type: string
                          description: Wait for these tasks of that run, not for the whole run.
                        group:
                          type: string
                          description: Wait for the tasks of this group of that run.
                        delta:
                          x-kubernetes-int-or-string: true
                          description: Look at the run whose logical date is this much earlier.
                        dates:
                          type: array
                          items:
                            type: string
                          description: Look at the runs with these logical dates.
                        allowedStates:
                          type: array
                          items:
                            type: string
                          description: 'The states that end the wait in success. Default: success.'
                        failedStates:
                          type: array
                          items:
                            type: string
                          description: The states that fail this task.
                        skippedStates:
                          type: array
                          items:
                            type: string
                          description: The states that skip this task.
                        checkExistence:
                          type: boolean
                          description: Fail at once if the DAG or its tasks don't exist.
                        timeout:
                          x-kubernetes-int-or-string: true
                          description: 'Fail after waiting this long. Default: 7d for a DAG, none for a time.'
                        softFail:
                          type: boolean
                          description: Skip the task where it would fail.
                    trigger:
                      type: object
                      description: Start a run of another DAG. A retry never starts a second one.
                      required:
                      - dag
                      properties:
                        dag:
                          type: string
                          description: The DAG's id.
                        conf:
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                          description: The run's conf.
                        logicalDate:
                          type: string
                          description: 'The run''s logical date. Default: now.'
                        runId:
                          type: string
                          description: 'The run''s id. Default: made from the logical date.'
                        reset:
                          type: boolean
                          description: If a run with this id or logical date exists, clear it and run it again.
                        skipIfExists:
                          type: boolean
                          description: If such a run exists, skip this task. Otherwise it fails.
                        wait:
                          type: boolean
                          description: Wait for the run to end.
                        allowedStates:
                          type: array
                          items:
                            type: string
                          description: 'The run states that end the wait in success. Default: success.'
                        failedStates:
                          type: array
                          items:
                            type: string
                          description: 'The run states that fail this task. Default: failed.'
                        failIfSuspended:
                          type: boolean
                          description: Fail if the DAG is suspended.
                    object:
                      type: string
                      description: Run the task object of this id in the DAG's source file; the value names its class.
                    outlets:
                      type: array
                      items:
                        type: string
                      description: The URIs of the assets that the task updates when it succeeds.
                    expand:
                      type: object
                      description: Run one instance of the task for each item of its input. Written by `kubedag compile`.
                      required:
                      - size
                      properties:
                        size:
                          x-kubernetes-preserve-unknown-fields: true
                          description: 'The number of instances: a number, {task, key} for an XCom''s length, or {product|min|max|sum:
                            [sizes]}.'
                        group:
                          type: string
                          description: The mapped task group. Within it, an instance waits only for upstream instances of
                            its own index.
                    role:
                      type: string
                      enum:
                      - setup
                      - teardown
                      description: A setup task must succeed before the tasks after it; a teardown runs even when they fail.
                    failsRun:
                      type: boolean
                      description: 'For a teardown: its failure fails the run.'
                    callbacks:
                      type: array
                      items:
                        type: string
                        enum:
                        - failure
                        - retry
                        - skipped
                        - success
                      description: The events for which the source file has callbacks.
                    group:
                      type: string
                      description: The task group that the task is shown in.
                    labels:
                      type: object
                      x-kubernetes-map-type: atomic
                      additionalProperties:
                        type: string
                      description: Labels for the edges from upstream tasks, by their ids.
                    doc:
                      type: string
                      description: What the task is for.
                  x-kubernetes-validations:
                  - rule: '(has(self.python) ? 1 : 0) + (has(self.bash) ? 1 : 0) + (has(self.operator) ? 1 : 0) + (has(self.wait)
                      ? 1 : 0) + (has(self.trigger) ? 1 : 0) + (has(self.object) ? 1 : 0) <= 1'
                    message: a task does one thing
                description: The tasks.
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
                description: Ready is true when the spec is valid and its code is there.
              cursor:
                type: string
                format: date-time
                description: The tick of the latest scheduled run. No tick up to it is run again.
              assetsSince:
                type: object
                x-kubernetes-map-type: atomic
                additionalProperties:
                  type: string
                  format: date-time
                description: Since when the DAG has listened to each asset.
              nextRun:
                type: string
                description: When the next scheduled run starts, or why none does.
              lastRun:
                type: string
                description: The name of the run that ended last.
              lastState:
                type: string
                enum:
                - failed
                - queued
                - running
                - success
                description: How that run ended.
              lastEnded:
                type: string
                format: date-time
                description: When that run ended.
              failedInARow:
                type: integer
                description: How many runs failed since the last success.
              pruned:
                type: boolean
                description: Runs may have been pruned. The ConfigMap with the role `ledger` remembers how they ended.
              activeRuns:
                type: integer
                description: How many runs are under way.
              taskCount:
                type: integer
                description: How many tasks the DAG has.
