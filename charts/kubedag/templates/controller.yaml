apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "kubedag.controller" . }}
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      {{- include "kubedag.selector" . | nindent 6 }}
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        {{- include "kubedag.labels" . | nindent 8 }}
        app.kubernetes.io/component: controller
      annotations: {{ toJson .Values.controller.podAnnotations }}
    spec:
      serviceAccountName: {{ include "kubedag.controller" . }}
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      imagePullSecrets: {{ toJson .Values.controller.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.controller.nodeSelector }}
      tolerations: {{ toJson .Values.controller.tolerations }}
      affinity: {{ toJson .Values.controller.affinity }}
      containers:
        - name: controller
          image: {{ .Values.controller.image | quote }}
          imagePullPolicy: {{ .Values.controller.imagePullPolicy }}
          env:
            - name: KUBEDAG_SETTINGS
              value: {{ include "kubedag.settings" . | fromYaml | toJson | quote }}
          ports: [{name: http, containerPort: 8080}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 1, failureThreshold: 120}
          readinessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5}
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10, failureThreshold: 6}
          resources: {{ toJson .Values.controller.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "kubedag.controller" . }}
  labels: {{ merge (include "kubedag.labels" . | fromYaml) .Values.podMonitor.labels | toJson }}
spec:
  selector:
    matchLabels:
      {{- include "kubedag.selector" . | nindent 6 }}
      app.kubernetes.io/component: controller
  podMetricsEndpoints: [{port: http, path: /metrics, honorLabels: true}]
{{- end }}
