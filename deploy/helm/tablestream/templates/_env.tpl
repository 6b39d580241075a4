{{/* A container's variables. Takes the root and a component. */}}
{{- define "tablestream.env" -}}
{{- $ := first . }}
{{- $c := last . }}
{{- $name := include "tablestream.name" $ }}
{{- $behindIngress := and (or $.Values.ingress.web.host $.Values.ingress.grpc.host) (eq $.Values.proxy.service.type "ClusterIP") }}
{{- $plain := dict "TABLESTREAM_LOG_FORMAT" "json" "TABLESTREAM_TRUSTED_PROXIES" (ternary 2 1 (not (not $behindIngress))) }}
{{- if and (eq $c.name "matchmaking") (not ($.Values.webhooks).enabled) }}
{{- $_ := set $plain "TABLESTREAM_MAX_WEBHOOKS" 0 }}
{{- end }}
{{- $plain = mergeOverwrite $plain $.Values.settings }}
{{- $_ := set $plain "TABLESTREAM_ADDRESS" (printf "%s-proxy-internal:8081" $name) }}
{{- if eq $c.kind "service" }}
{{- $_ := set $plain "TABLESTREAM_ENTRANCE_URL" (printf "http://%s-proxy-internal:8082/healthz" $name) }}
{{- $_ := set $plain "TABLESTREAM_METRICS_PORT" $c.ports.metrics }}
{{- else if eq $c.kind "gateway" }}
{{- $_ := set $plain "TABLESTREAM_GATEWAY_METRICS_PORT" $c.ports.metrics }}
{{- end }}
{{- if and (has "archive" $c.holds) $.Values.archive.url }}
{{- $plain = mergeOverwrite $plain $.Values.archive.env }}
{{- $_ := set $plain "TABLESTREAM_ARCHIVE_URL" $.Values.archive.url }}
{{- $_ := set $plain "TABLESTREAM_ARCHIVE_AFTER_SECONDS" $.Values.archive.afterSeconds }}
{{- end }}
{{- range $variable, $value := $plain }}
{{- /* `quote` alone would write a million as 1e+06. */}}
- {name: {{ quote $variable }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
{{- end }}

{{- range $held, $store := dict "log" "redis" "broker" "broker" }}
{{- if has $held $c.holds }}
{{- with get $.Values $store }}
- name: TABLESTREAM_{{ upper $store }}_URL
  valueFrom:
    secretKeyRef:
      name: {{ .existingSecret | default (printf "%s-%s" $name $store) | quote }}
      key: {{ empty .existingSecret | ternary "url" .existingSecretKey | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- if has "keys" $c.holds }}
{{- $secret := $.Values.signingKeys.existingSecret | default (printf "%s-signing-keys" $name) | quote }}
- name: TABLESTREAM_SIGNING_KEY
  valueFrom: {secretKeyRef: {name: {{ $secret }}, key: {{ quote $.Values.signingKeys.active }}}}
{{- $references := list }}
{{- range $index, $key := $.Values.signingKeys.accepted }}
{{- $references = append $references (printf "$(ACCEPTED_KEY_%d)" $index) }}
- name: ACCEPTED_KEY_{{ $index }}
  valueFrom: {secretKeyRef: {name: {{ $secret }}, key: {{ quote $key }}}}
{{- end }}
{{- with $references }}
- {name: TABLESTREAM_PREVIOUS_SIGNING_KEYS, value: {{ join "," . | quote }}}
{{- end }}
{{- end }}
{{- end }}
