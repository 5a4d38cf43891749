# A task may write its own record, the overflow of its own XComs, and Variables. Its token names its pod.
# A DAGFolder's pod has the same account, and may also write the parts of its own report again.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "kubedag.global" . }}-tasks
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ include "kubedag.namespaces" . }}}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps, secrets]}
  matchConditions:
    - name: from-a-task
      expression: >-
        {{ include "kubedag.taskAccounts" . }}.exists(account,
        request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':' + account)
  variables:
    - name: pod
      expression: request.userInfo.?extra['authentication.kubernetes.io/pod-name'].orValue(['/'])[0]
    - name: labels
      expression: object.metadata.?labels.orValue({})
    - name: part
      expression: >-
        object.metadata.name.startsWith(variables.pod + '.') && object.metadata.name.matches('[.][0-9]{1,2}$')
        && !has(object.metadata.finalizers)
  validations:
    - reason: Forbidden
      message: a task may write only its own result and Variables
      expression: >-
        request.resource.resource == 'secrets'
        ? object.metadata.name == 'kubedag-variables' && object.type == 'Opaque'
          && !has(object.metadata.ownerReferences) && !object.?immutable.orValue(false)
        : variables.labels[?'kubedag.io/role'].orValue('') == 'report'
        ? variables.part && size(variables.labels) == 1 && variables.pod.matches('-sync-[0-9a-f]{8}$')
        : request.operation == 'CREATE'
        ? variables.part && variables.labels[?'kubedag.io/role'].orValue('') == 'xcom' && size(variables.labels) == 2
          && 'kubedag.io/run' in variables.labels
        : object.metadata.name == variables.pod
          && object.data.assignment == oldObject.data.assignment
          && (!has(oldObject.data.claim) || object.data.claim == oldObject.data.claim)
          && (!has(oldObject.data.outcome) || object.data == oldObject.data)
          && object.metadata.labels == oldObject.metadata.labels
          && object.metadata.ownerReferences == oldObject.metadata.ownerReferences
          && !has(object.metadata.finalizers) && !has(object.immutable)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "kubedag.global" . }}-tasks
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  policyName: {{ include "kubedag.global" . }}-tasks
  validationActions: [Deny]
