{{/*
Every component, by name. The other templates make their objects from this table.
  options  its values, over `defaults`
  ports    what it listens on, by name
  holds    what it is given: `broker`, `log`, `keys` (the signing keys) and `archive`
  calls    the ports of other components that it may connect to. One that holds `log` may also connect outside.
*/}}
{{- define "tablestream.table" -}}
{{- $service := dict "proxy" (list "internal" "probe") "broker" (list "redis") "redis" (list "redis") | toJson }}
{{- $worker := dict "proxy" (list "internal") "broker" (list "redis") | toJson }}
{{- if not .Values.stopped }}
matchmaking:
  kind: service
  args: [serve, matchmaking]
  route: matchmaking
  ports: {grpc: 50051, metrics: 9464}
  holds: [broker, log, keys]
  calls: {{ $service }}
  options: {{ toJson .Values.matchmaking }}
scoring:
  kind: service
  args: [serve, scoring]
  route: scoring
  ports: {grpc: 50052, metrics: 9464}
  holds: [broker, log, keys]
  calls: {{ $service }}
  options: {{ toJson .Values.scoring }}
{{- range .Values.titles }}
{{- /* A title has its own ports, so that a call to an address that has changed hands is refused, and tried again.
They come from its id, so that they stay the same when the list changes. */}}
{{- $offset := mod (adler32sum .) 5000 }}
engine-{{ replace "_" "-" . }}:
  kind: service
  args: [serve, engine, --title, {{ quote . }}]
  route: {{ quote . }}
  ports: {grpc: {{ add 20000 $offset }}, http: {{ add 25000 $offset }}, metrics: 9464}
  holds: [broker, log, keys, archive]
  calls: {{ $service }}
  options: {{ mergeOverwrite (deepCopy $.Values.engines) (dig "perTitle" . dict $.Values.engines) | toJson }}
{{- end }}
gateway:
  kind: gateway
  args: [serve, gateway]
  route: gateway
  ports: {http: 8080, metrics: 9464}
  calls: {proxy: [internal]}
  options: {{ toJson .Values.gateway }}
{{- /* `helm upgrade --reuse-values` from a chart that had no webhooks or reviews has no values for them. */}}
{{- range list "bots" "timeouts" "reviews" (empty (.Values.webhooks).enabled | ternary "" "webhooks") | compact }}
{{- $options := get $.Values . | default (dict "processes" 1 "resources" (dict "requests" (dict "cpu" "10m"))) }}
{{ . }}:
  kind: worker
  args: [worker, --queue, {{ . }}, --concurrency, "{{ $options.processes }}"]
  holds: [broker]
  calls: {{ $worker }}
  options: {{ toJson $options }}
{{- end }}
proxy:
  kind: proxy
  ports: {https: 8443, internal: 8081, probe: 8082}
  calls:
    matchmaking: [grpc]
    scoring: [grpc]
    gateway: [http]
    {{- range .Values.titles }}
    engine-{{ replace "_" "-" . }}: [grpc, http]
    {{- end }}
  options: {{ toJson .Values.proxy }}
{{- end }}
{{- range $name := list "redis" "broker" }}
{{- with get $.Values $name }}
{{- if not (or .url .existingSecret) }}
{{ $name }}:
  kind: redis
  args: {{ if eq $name "redis" }}[single, {{ quote .included.maxMemory }}]{{ else }}[broker]{{ end }}
  ports: {redis: 6379}
  options: {{ toJson .included }}
{{- end }}
{{- end }}
{{- end }}
admin:
  kind: admin
  holds: [log, keys, archive]
  calls: {proxy: [internal], redis: [redis]}
  options: {{ toJson .Values.admin }}
{{- if .Values.backup.enabled }}
backup:
  kind: backup
  holds: [log, archive]
  calls: {redis: [redis]}
  options: {{ toJson .Values.backup }}
{{- end }}
{{- end }}

{{/* The table as JSON, with what each row leaves out filled in. */}}
{{- define "tablestream.components" -}}
{{- $table := include "tablestream.table" . | fromYaml }}
{{- range $name, $row := $table }}
{{- $options := mergeOverwrite (deepCopy $.Values.defaults) ($row.options | default dict) }}
{{- $filled := dict "name" $name "fullname" (printf "%s-%s" (include "tablestream.name" $) $name) "options" $options }}
{{- $_ := set $table $name (mergeOverwrite (dict "ports" dict "holds" list "calls" dict) $row $filled) }}
{{- end }}
{{- toJson $table }}
{{- end }}
