{{- define "kubedag.controller" -}}
{{ .Release.Name | trunc 50 | trimSuffix "-" }}-controller
{{- end }}

{{/* For objects that belong to the whole cluster. */}}
{{- define "kubedag.global" -}}
{{ .Release.Namespace }}-{{ .Release.Name }}
{{- end }}

{{- define "kubedag.selector" -}}
app.kubernetes.io/name: kubedag
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "kubedag.labels" -}}
{{ include "kubedag.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The next two are JSON lists. */}}
{{- define "kubedag.namespaces" -}}
{{ .Values.namespaces | default (list .Release.Namespace) | toJson }}
{{- end }}

{{- define "kubedag.taskAccounts" -}}
{{ concat (list "kubedag-task") (ternary (list "kubedag-pod-launcher") list .Values.podLauncher.enabled) .Values.taskAccount.others | toJson }}
{{- end }}
