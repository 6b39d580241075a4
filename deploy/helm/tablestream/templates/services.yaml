{{- range $c := include "tablestream.components" . | fromJson }}
{{- if .ports }}
---
apiVersion: v1
kind: Service
metadata: {{- include "tablestream.metadata" (list $ (eq .name "proxy" | ternary "proxy-internal" .name)) | nindent 2 }}
spec:
  {{- if .route }}
  # Headless, so that the proxy learns each replica's address.
  clusterIP: None
  {{- end }}
  ipFamilies: [IPv4]
  selector: {{- include "tablestream.selector" (list $ .name) | nindent 4 }}
  ports:
    {{- range $port, $number := omit .ports "https" }}
    - {name: {{ $port }}, port: {{ $number }}}
    {{- end }}
{{- end }}
{{- end }}
{{- with .Values.proxy.service }}
---
# It stays while the release is stopped, so that a load balancer keeps its address.
apiVersion: v1
kind: Service
metadata:
  {{- include "tablestream.metadata" (list $ "proxy") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  type: {{ .type }}
  {{- if ne .type "ClusterIP" }}
  # Callers without a token are limited by their address, which another node's hop would hide.
  externalTrafficPolicy: Local
  {{- end }}
  {{- with .loadBalancerSourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  ipFamilies: [IPv4]
  selector: {{- include "tablestream.selector" (list $ "proxy") | nindent 4 }}
  ports: [{name: https, port: {{ .port }}, targetPort: https, appProtocol: https}]
{{- end }}
