{{- /* One end of a rule. Takes the root, `from` or `to`, the peer, the component that listens, and its ports' names. */}}
{{- define "tablestream.rule" }}
- {{ index . 1 }}: [{podSelector: {matchLabels: {{ include "tablestream.selector" (list (first .) (index . 2)) | fromYaml | toJson }}}}]
  ports:
    {{- $ports := (index . 3).ports }}
    {{- range last . }}
    - port: {{ get $ports . }}
    {{- end }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
{{- $components := include "tablestream.components" . | fromJson }}
{{- range $c := $components }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "tablestream.metadata" (list $ .name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "tablestream.selector" (list $ .name) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $caller := $components }}
    {{- with get .calls $c.name }}
    {{- include "tablestream.rule" (list $ "from" $caller.name $c .) | trim | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- with .ports.https }}
    - ports: [{port: {{ . }}}]
    {{- end }}
    {{- if and .ports.metrics $.Values.networkPolicy.metricsFrom }}
    - from: {{ toJson $.Values.networkPolicy.metricsFrom }}
      ports: [{port: {{ .ports.metrics }}}]
    {{- end }}
  egress:
    {{- if has "log" .holds }}
    - {}
    {{- else if .calls }}
    {{- range $callee, $ports := .calls }}
    {{- with get $components $callee }}
    {{- include "tablestream.rule" (list $ "to" $callee . $ports) | trim | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- range concat $.Values.networkPolicy.dnsEgress (has "broker" .holds | ternary $.Values.networkPolicy.brokerEgress list) }}
    - {{ toJson . }}
    {{- end }}
    {{- range eq .name "webhooks" | ternary $.Values.networkPolicy.webhookEgress list }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
