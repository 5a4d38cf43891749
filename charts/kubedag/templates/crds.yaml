{{- /* As templates, and not under crds/, so that `helm upgrade` upgrades them. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "files/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
