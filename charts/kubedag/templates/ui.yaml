{{- if .Values.ui.enabled }}
{{- $name := printf "%s-ui" (.Release.Name | trunc 50 | trimSuffix "-") }}
{{- $namespaces := include "kubedag.namespaces" . | fromJsonArray }}
# Bound to no role: the page acts only with each visitor's own token. This one just tells it where the API server is.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "kubedag.labels" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "kubedag.selector" . | nindent 4 }}
    app.kubernetes.io/component: ui
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "kubedag.labels" . | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "kubedag.selector" . | nindent 6 }}
      app.kubernetes.io/component: ui
  template:
    metadata:
      labels:
        {{- include "kubedag.labels" . | nindent 8 }}
        app.kubernetes.io/component: ui
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      imagePullSecrets: {{ toJson .Values.controller.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.controller.nodeSelector }}
      tolerations: {{ toJson .Values.controller.tolerations }}
      volumes: [{name: tmp, emptyDir: {}}]
      containers:
        - name: ui
          image: {{ .Values.ui.image | quote }}
          imagePullPolicy: {{ .Values.controller.imagePullPolicy }}
          args:
            - ui
            - --shared
            - --address=0.0.0.0
            - --port=8080
            - --namespace={{ first $namespaces }}
            {{- range rest $namespaces }}
            - --offer={{ . }}
            {{- end }}
            {{- range .Values.ui.hosts }}
            - --host={{ . }}
            {{- end }}
          ports: [{name: http, containerPort: 8080}]
          startupProbe: {tcpSocket: {port: http}, periodSeconds: 1, failureThreshold: 120}
          resources: {{ toJson .Values.ui.resources }}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
{{- end }}
