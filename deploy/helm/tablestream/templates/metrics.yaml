{{- with .Values.metrics.podMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "tablestream.metadata" (list $ "" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "tablestream.selector" (list $ "") | nindent 6 }}
  # The alerts expect the job `tablestream`.
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints: [{port: metrics, interval: {{ .interval }}}]
{{- end }}
{{- end }}
{{- with .Values.metrics.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "tablestream.metadata" (list $ "" .labels) | nindent 2 }}
spec: {{- $.Files.Get "files/alerts.yml" | nindent 2 }}
{{- end }}
{{- end }}
