{{- range $namespace := include "kubedag.namespaces" . | fromJsonArray }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubedag-task
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
  annotations: {{ toJson $.Values.taskAccount.annotations }}
---
# Roles cannot say "only its own"; task-policy.yaml narrows the writes.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubedag-task
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [kubedag-variables], verbs: [get, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [kubedag-connections], verbs: [get]}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [kubedag.io], resources: [dags, dagruns, assetevents], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubedag-task
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kubedag-task}
subjects:
  {{- range include "kubedag.taskAccounts" $ | fromJsonArray }}
  - {kind: ServiceAccount, name: {{ quote . }}, namespace: {{ quote $namespace }}}
  {{- end }}
{{- if $.Values.podLauncher.enabled }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubedag-pod-launcher
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
  annotations: {{ toJson $.Values.taskAccount.annotations }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubedag-pod-launcher
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [""], resources: [events], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubedag-pod-launcher
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kubedag-pod-launcher}
subjects: [{kind: ServiceAccount, name: kubedag-pod-launcher, namespace: {{ quote $namespace }}}]
{{- end }}
{{- end }}
