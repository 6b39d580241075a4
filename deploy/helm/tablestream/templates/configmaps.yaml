{{- $components := include "tablestream.components" . | fromJson }}
{{- range $components }}
{{- if has .kind (list "proxy" "redis") }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tablestream.metadata" (list $ .name) | nindent 2 }}
data:
  {{ .kind }}.sh: {{- $.Files.Get (printf "files/%s.sh" .kind) | toYaml | nindent 4 }}
  {{- if eq .kind "proxy" }}
  {{- /* A TLS Secret has the key in a file of its own, and `auto` would count all of the node's cores. */}}
  nginx.conf:
    {{- $.Files.Get "files/nginx.conf"
      | replace "ssl_certificate_key /stack/tls.pem" "ssl_certificate_key /stack/tls.key"
      | replace "worker_processes auto" (printf "worker_processes %v" .options.processes)
      | toYaml | nindent 4 }}
  aliases: |
    {{- range $components }}
    {{- if .route }}
    {{ .route }} {{ .fullname }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
    {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
