{{- if .Values.podLauncher.enabled }}
# A task that may create pods could otherwise give one the controller's service account, or enter the controller's.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "kubedag.global" . }}-launcher
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE], resources: [pods]}
      - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
  matchConditions:
    - name: from-the-launcher
      expression: request.userInfo.username == 'system:serviceaccount:' + request.namespace + ':kubedag-pod-launcher'
  validations:
    - reason: Forbidden
      message: a task may not use the controller's service account or touch its pods
      expression: >-
        request.operation == 'CONNECT' ? !request.name.startsWith('{{ include "kubedag.controller" . }}-')
        : (object == null ? oldObject : object).spec.serviceAccountName != '{{ include "kubedag.controller" . }}'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "kubedag.global" . }}-launcher
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  policyName: {{ include "kubedag.global" . }}-launcher
  validationActions: [Deny]
{{- end }}
