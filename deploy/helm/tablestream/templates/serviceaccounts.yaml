apiVersion: v1
kind: ServiceAccount
metadata: {{- include "tablestream.metadata" (list . "") | nindent 2 }}
{{- if not .Values.archive.existingServiceAccount }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "tablestream.metadata" (list . "archive") | nindent 2 }}
  annotations: {{ toJson .Values.archive.serviceAccountAnnotations }}
{{- end }}
