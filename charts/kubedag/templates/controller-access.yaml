{{- /* The controller has no rights outside the served namespaces, and reads no Secret. */}}
{{- $name := include "kubedag.controller" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "kubedag.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-lease
  labels: {{- include "kubedag.labels" . | nindent 4 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-lease
  labels: {{- include "kubedag.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-lease}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}]
{{- range include "kubedag.namespaces" . | fromJsonArray }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubedag-controller
  namespace: {{ quote . }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [kubedag.io], resources: [dags], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [kubedag.io], resources: [dagfolders], verbs: [get, list, watch]}
  - {apiGroups: [kubedag.io], resources: [dagruns, assetevents], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [kubedag.io], resources: [dags/status, dagruns/status, dagfolders/status, assetevents/status], verbs: [patch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, delete]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, create]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubedag-controller
  namespace: {{ quote . }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kubedag-controller}
subjects: [{kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}]
{{- end }}
