{{- /* What is generated is read back from the cluster at an upgrade, and kept. */}}
{{- $name := include "tablestream.name" . }}

{{- with .Values.signingKeys }}
{{- if not .existingSecret }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (printf "%s-signing-keys" $name)).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "tablestream.metadata" (list $ "signing-keys") | nindent 2 }}
data:
  {{- range append .accepted .active | uniq }}
  {{ quote . }}: {{ get $kept . | default (randAlphaNum 64 | b64enc) }}
  {{- end }}
{{- end }}
{{- end }}

{{- range $store, $given := pick .Values "redis" "broker" }}
{{- if not .existingSecret }}
{{- $host := printf "%s-%s" $name $store }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "tablestream.metadata" (list $ $store) | nindent 2 }}
data:
  {{- if .url }}
  url: {{ b64enc .url }}
  {{- else }}
  {{- $password := lookup "v1" "Secret" $.Release.Namespace $host | dig "data" "password" "" | b64dec | trim | default (randAlphaNum 64) }}
  password: {{ printf "%s\n" $password | b64enc }}
  url: {{ printf "redis://:%s@%s:6379" $password $host | b64enc }}
  {{- end }}
{{- end }}
{{- end }}

{{- if not .Values.proxy.tls.existingSecret }}
{{- $service := printf "%s-proxy" $name }}
{{- $inCluster := printf "%s.%s.svc" $service .Release.Namespace }}
{{- $names := concat (list "localhost" "127.0.0.1" $service $inCluster (printf "%s.%s" $inCluster .Values.clusterDomain)) .Values.proxy.tls.names }}
{{- $kept := lookup "v1" "Secret" .Release.Namespace (printf "%s-tls" $service) }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "tablestream.metadata" (list . "proxy-tls") | nindent 2 }}
  annotations: {names: {{ join "," $names | quote }}}
{{- if eq (dig "metadata" "annotations" "names" "" $kept) (join "," $names) }}
data: {{ toJson $kept.data }}
{{- else }}
{{- $addresses := regexFindAll "(?m)^[0-9.]+$" (join "\n" $names) -1 | toJson | fromJsonArray }}
{{- /* gRPC refuses Helm's self-signed certificates as default roots, so an authority signs this one. Its key isn't kept. */}}
{{- $authority := genCAWithKey "Tablestream authority" 825 (genPrivateKey "ecdsa") }}
{{- $made := genSignedCertWithKey "Tablestream" $addresses $names 825 $authority (genPrivateKey "ecdsa") }}
data: {ca.crt: {{ b64enc $authority.Cert }}, tls.crt: {{ b64enc $made.Cert }}, tls.key: {{ b64enc $made.Key }}}
{{- end }}
{{- end }}
