# Written by `make crds` from the types in core/. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: assetevents.kubedag.io
spec:
  group: kubedag.io
  scope: Namespaced
  names:
    kind: AssetEvent
    plural: assetevents
    singular: assetevent
    categories:
    - kubedag
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Asset
      type: string
      jsonPath: .spec.uri
    - name: DAG
      type: string
      jsonPath: .spec.dag
    - name: Task
      type: string
      jsonPath: .spec.task
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: One update of an asset.
        required:
        - spec
        properties:
          spec:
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
          status:
            type: object
            description: What became of the update.
            properties:
              runs:
                type: object
                x-kubernetes-map-type: atomic
                additionalProperties:
                  type: string
                description: The run that it started or joined, by the uid of each DAG that has taken it.
