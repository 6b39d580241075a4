{{/* What every object's name starts with. */}}
{{- define "tablestream.name" -}}
{{ .Release.Name }}{{ if not (contains "tablestream" .Release.Name) }}-tablestream{{ end }}
{{- end }}

{{/* Takes the root and a component's name, or "" for all. */}}
{{- define "tablestream.selector" -}}
app.kubernetes.io/name: tablestream
app.kubernetes.io/instance: {{ quote (first .).Release.Name }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{/* Takes the root, the end of the object's name, and perhaps more labels. */}}
{{- define "tablestream.metadata" -}}
{{- $ := first . -}}
name: {{ include "tablestream.name" $ }}{{ with index . 1 }}-{{ . }}{{ end }}
namespace: {{ quote $.Release.Namespace }}
labels:
  {{- include "tablestream.selector" (list $ "") | nindent 2 }}
  app.kubernetes.io/version: {{ quote $.Chart.AppVersion }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
  {{- with and (eq (len .) 3) (last .) }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
