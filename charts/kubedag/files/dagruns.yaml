# Written by `make crds` from the types in core/. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dagruns.kubedag.io
spec:
  group: kubedag.io
  scope: Namespaced
  names:
    kind: DAGRun
    plural: dagruns
    singular: dagrun
    categories:
    - kubedag
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: DAG
      type: string
      jsonPath: .spec.dag
    - name: State
      type: string
      jsonPath: .status.state
    - name: Progress
      type: string
      jsonPath: .status.progress
    - name: Logical date
      type: string
      jsonPath: .status.logicalDate
    - name: Duration
      type: string
      jsonPath: .status.duration
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.message
    - name: Run id
      type: string
      jsonPath: .status.runId
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: One run of a DAG.
        required:
        - spec
        properties:
          spec:
            type: object
            description: One run of a DAG.
            required:
            - dag
            properties:
              dag:
                type: string
                minLength: 1
                maxLength: 253
                description: The DAG's name or id.
              logicalDate:
                type: string
                description: 'The date that the run is for. Default: when it was created.'
              conf:
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-preserve-unknown-fields: true
                description: Values for `dag_run.conf`, which also override params.
              runId:
                type: string
                minLength: 1
                maxLength: 250
                description: 'The Airflow run id. Default: made from the type and date.'
              type:
                type: string
                enum:
                - asset_triggered
                - backfill
                - manual
                - scheduled
                description: 'What made the run. Default: manual.'
              dataInterval:
                type: object
                description: The span of time whose data a run is about.
                required:
                - start
                - end
                properties:
                  start:
                    type: string
                    format: date-time
                    description: Its start.
                  end:
                    type: string
                    format: date-time
                    description: Its end.
              assetUpdates:
                type: array
                items:
                  type: object
                  description: One update of an asset.
                  required:
                  - uri
                  properties:
                    uri:
                      type: string
                      minLength: 1
                      maxLength: 3000
                      description: The asset's URI, or its name where it has none.
                    extra:
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                      description: Facts about the update, for the tasks that it starts.
                    time:
                      type: string
                      format: date-time
                      description: 'When it happened. Default: when it was posted.'
                    dag:
                      type: string
                      description: The id of the DAG that made it.
                    runId:
                      type: string
                      description: The id of the run that made it.
                    task:
                      type: string
                      description: The id of the task that made it.
                    index:
                      type: integer
                      description: The map index of the task that made it.
                    logicalDate:
                      type: string
                      format: date-time
                      description: The logical date of the run that made it.
                    event:
                      type: string
                      description: 'In a run: the uid of the AssetEvent.'
                description: The updates that started the run.
              backfillLimit:
                type: integer
                minimum: 1
                description: 'For a backfill run: start it only while fewer backfill runs of the DAG than this are under way.'
              cancel:
                type: boolean
                description: Stop the run and fail it.
              actions:
                type: array
                maxItems: 1000
                items:
                  type: object
                  description: Something done to a run's tasks by hand.
                  required:
                  - do
                  properties:
                    do:
                      type: string
                      enum:
                      - clear
                      - failed
                      - skipped
                      - success
                      description: Clear the tasks so that they run again, or mark them with a state.
                    tasks:
                      type: array
                      items:
                        type: string
                      description: 'Task ids, or `id[3]` for one mapped instance. Default: all.'
                    downstream:
                      type: boolean
                      description: Include every task after them.
                    onlyFailed:
                      type: boolean
                      description: Of those, take only the failed and upstream_failed ones.
                    latest:
                      type: boolean
                      description: Go on with the DAG's current graph and code, not the run's own.
                description: Clears and marks. Append to the list; each is carried out once.
            x-kubernetes-validations:
            - rule: has(self.dag) == has(oldSelf.dag) && (!has(self.dag) || self.dag == oldSelf.dag)
              message: dag cannot be changed; make a new run
            - rule: has(self.logicalDate) == has(oldSelf.logicalDate) && (!has(self.logicalDate) || self.logicalDate == oldSelf.logicalDate)
              message: logicalDate cannot be changed; make a new run
            - rule: has(self.runId) == has(oldSelf.runId) && (!has(self.runId) || self.runId == oldSelf.runId)
              message: runId cannot be changed; make a new run
            - rule: '!has(oldSelf.actions) || (has(self.actions) && size(self.actions) >= size(oldSelf.actions))'
              message: actions can only be added to
          status:
            type: object
            description: What the controller has seen and done.
            properties:
              state:
                type: string
                enum:
                - failed
                - queued
                - running
                - success
                description: The run's state.
              message:
                type: string
                description: Why it failed or waits.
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
                description: Complete is true once the run has ended; Succeeded and Failed say how.
              dag:
                type: string
                description: The DAG's name.
              runId:
                type: string
                description: The Airflow run id.
              logicalDate:
                type: string
                format: date-time
                description: The logical date.
              dataInterval:
                type: object
                description: The span of time whose data a run is about.
                required:
                - start
                - end
                properties:
                  start:
                    type: string
                    format: date-time
                    description: Its start.
                  end:
                    type: string
                    format: date-time
                    description: Its end.
              revision:
                type: string
                description: The ConfigMap that holds the graph and code that the run is pinned to.
              bundle:
                type: string
                description: The digest of that revision's code bundle.
              started:
                type: string
                format: date-time
                description: When it started.
              ended:
                type: string
                format: date-time
                description: When it ended.
              duration:
                type: string
                description: How long it took.
              progress:
                type: string
                description: Finished task instances, out of all.
              epoch:
                type: integer
                description: How many of the spec's actions were carried out.
              settled:
                type: boolean
                description: The run has ended, its callbacks have run and its pods are gone.
              xcomKeys:
                type: array
                items:
                  type: string
                description: Digests of its XComs' tasks and keys. The newest run with each is kept for `include_prior_dates`.
              tasks:
                type: object
                x-kubernetes-map-type: atomic
                additionalProperties:
                  type: object
                  description: Where one task stands.
                  required:
                  - state
                  properties:
                    state:
                      type: string
                      enum:
                      - deferred
                      - failed
                      - none
                      - queued
                      - running
                      - scheduled
                      - skipped
                      - success
                      - up_for_reschedule
                      - up_for_retry
                      - upstream_failed
                      description: Its state; for a mapped task, a summary.
                    reason:
                      type: string
                      description: Why it failed or waits.
                    mapped:
                      type: array
                      items:
                        type: string
                        enum:
                        - deferred
                        - failed
                        - none
                        - queued
                        - running
                        - scheduled
                        - skipped
                        - success
                        - up_for_reschedule
                        - up_for_retry
                        - upstream_failed
                      description: 'For a mapped task: the state of each index.'
                    epoch:
                      type: integer
                      description: How many actions had been carried out when it was last cleared or marked. Earlier attempts
                        don't count.
                    epochs:
                      type: object
                      x-kubernetes-map-type: atomic
                      additionalProperties:
                        type: integer
                      description: The same for single indexes.
                description: The tasks that have left the state `none`, by id.
