{{- /* Roles to bind people to. Each includes the one before it. */}}
{{- $viewer := list
  (dict "apiGroups" (list "kubedag.io") "resources" (list "*") "verbs" (list "get" "list" "watch"))
  (dict "apiGroups" (list "") "resources" (list "configmaps" "pods" "pods/log" "events") "verbs" (list "get" "list" "watch"))
}}
{{- $operator := append $viewer
  (dict "apiGroups" (list "kubedag.io") "resources" (list "dagruns" "assetevents") "verbs" (list "create" "patch" "update" "delete"))
}}
{{- $author := concat $operator (list
  (dict "apiGroups" (list "kubedag.io") "resources" (list "dags" "dagfolders") "verbs" (list "create" "patch" "update" "delete"))
  (dict "apiGroups" (list "") "resources" (list "configmaps") "verbs" (list "create" "patch" "update" "delete"))
  (dict "apiGroups" (list "") "resources" (list "secrets") "verbs" (list "create"))
  (dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" (list "kubedag-variables" "kubedag-connections") "verbs" (list "get" "patch"))
) }}
{{- range $namespace := include "kubedag.namespaces" . | fromJsonArray }}
{{- range $name, $rules := dict "viewer" $viewer "operator" $operator "author" $author }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubedag-{{ $name }}
  namespace: {{ quote $namespace }}
  labels: {{- include "kubedag.labels" $ | nindent 4 }}
rules: {{- toYaml $rules | nindent 2 }}
{{- end }}
{{- end }}
