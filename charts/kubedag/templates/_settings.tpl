{{/* What the runner reads from its environment, as a YAML list. */}}
{{- define "kubedag.taskEnv" -}}
{{- with .Values.smtp }}
{{- if .host }}
- {name: AIRFLOW__SMTP__SMTP_HOST, value: {{ .host | quote }}}
- {name: AIRFLOW__SMTP__SMTP_PORT, value: {{ .port | quote }}}
- {name: AIRFLOW__SMTP__SMTP_STARTTLS, value: {{ .starttls | quote }}}
- {name: AIRFLOW__SMTP__SMTP_SSL, value: {{ .ssl | quote }}}
{{- end }}
{{- with .from }}
- {name: AIRFLOW__SMTP__SMTP_MAIL_FROM, value: {{ quote . }}}
{{- end }}
{{- with .user }}
- {name: AIRFLOW__SMTP__SMTP_USER, value: {{ quote . }}}
{{- end }}
{{- with .passwordSecret }}
- {name: AIRFLOW__SMTP__SMTP_PASSWORD, valueFrom: {secretKeyRef: {name: {{ quote . }}, key: password, optional: true}}}
{{- end }}
{{- end }}
{{- with .Values.objectStore.url }}
- {name: KUBEDAG_OBJECT_STORE, value: {{ quote . }}}
{{- end }}
{{- end }}

{{/* The controller's Settings, as YAML. */}}
{{- define "kubedag.settings" -}}
namespaces: {{ include "kubedag.namespaces" . }}
home: {{ .Release.Namespace | quote }}
account: {{ include "kubedag.controller" . }}
task: {{ toJson .Values.task }}
taskEnv: {{ include "kubedag.taskEnv" . | fromYamlArray | toJson }}
maxTaskPods: {{ int .Values.maxTaskPods }}
startAhead: {{ int .Values.startAhead }}
podRetention: {{ .Values.podRetention }}
startupDeadline: {{ .Values.startupDeadline }}
resync: {{ .Values.controller.resync }}
logLevel: {{ .Values.controller.logLevel }}
{{- end }}
