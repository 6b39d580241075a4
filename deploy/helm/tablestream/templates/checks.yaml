{{- /* Values that are wrong only together. values.schema.json checks each by itself. */}}
{{- with .Values }}
{{- range $store, $given := pick . "redis" "broker" }}
{{- if and .url .existingSecret }}
{{- fail (printf "Set %s.url or %s.existingSecret, not both." $store $store) }}
{{- end }}
{{- end }}

{{- range $setting, $_ := .settings }}
{{- if regexMatch "^TABLESTREAM_((REDIS|BROKER|ENTRANCE)_URL|ARCHIVE_(URL|AFTER_SECONDS)|.*_KEYS?|.*ADDRESS(ES)?|.*METRICS_(PORT|HOST))$" $setting }}
{{- fail (printf "settings can't hold %s: the chart sets addresses and secrets itself, from values of their own." $setting) }}
{{- end }}
{{- end }}

{{- if .defaults.extraEnv }}
{{- fail "defaults.extraEnv would reach workers and the gateway too. Set extraEnv in the sections that need it." }}
{{- end }}

{{- $server := "^.*(@|://)([^/?]*?)(:6379)?([/?].*)?$" }}
{{- $sameUrl := and .redis.url (eq (regexReplaceAll $server .redis.url "$2") (regexReplaceAll $server .broker.url "$2")) }}
{{- $sameSecret := and .redis.existingSecret (eq .redis.existingSecret .broker.existingSecret) (eq .redis.existingSecretKey .broker.existingSecretKey) }}
{{- if or $sameUrl $sameSecret }}
{{- fail "redis and broker name the same server, so workers could read the log. Give another broker, or none for the included one." }}
{{- end }}

{{- if and .networkPolicy.enabled (or .broker.url .broker.existingSecret) (not .networkPolicy.brokerEgress) }}
{{- fail "Workers can't reach your broker until networkPolicy.brokerEgress leads to it, as [{to: [{ipBlock: {cidr: 10.1.2.3/32}}], ports: [{port: 6379}]}]." }}
{{- end }}

{{- if and .networkPolicy.enabled (.webhooks).enabled (not .networkPolicy.webhookEgress) }}
{{- fail "Webhooks can reach nobody until networkPolicy.webhookEgress leads to apps' servers. The chart's values.yaml has a rule for public ones." }}
{{- end }}

{{- if ne (hasPrefix "file:" .archive.url) (not (empty .archive.existingClaim)) }}
{{- fail "An archive.url of file:///folder and archive.existingClaim go together: all engines must share the folder." }}
{{- end }}

{{- range $title, $_ := .engines.perTitle }}
{{- if not (has $title $.Values.titles) }}
{{- fail (printf "engines.perTitle names %s, which isn't in titles." $title) }}
{{- end }}
{{- end }}

{{- if and .ingress.web.host (eq .ingress.web.host .ingress.grpc.host) }}
{{- fail "ingress.web.host and ingress.grpc.host must differ." }}
{{- end }}
{{- end }}
