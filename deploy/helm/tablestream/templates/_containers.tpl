{{/*
What each kind of component runs. Each takes the root and a component, and gives its `container`, and any `volumes`,
each with the `mountPath` that it goes to.
*/}}

{{- define "tablestream.kind.service" -}}
{{- $c := last . }}
container:
  args: {{ concat $c.args (list "--host" "0.0.0.0" "--port" (toString $c.ports.grpc)) (empty $c.ports.http | ternary list (list "--http-port" (toString $c.ports.http))) | toJson }}
  startupProbe: {tcpSocket: {port: grpc}, periodSeconds: 2, failureThreshold: 150}
  # It says NOT_SERVING while Redis is away. A failover must not take every replica out of DNS.
  readinessProbe: {grpc: {port: {{ $c.ports.grpc }}}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 6}
  # The event loop answers this with or without Redis, which a restart wouldn't bring back.
  livenessProbe: {httpGet: {port: metrics, path: /metrics}, periodSeconds: 20, timeoutSeconds: 15}
{{- end }}

{{- define "tablestream.kind.gateway" -}}
{{- $c := last . }}
container:
  args: {{ concat $c.args (list "--host" "0.0.0.0" "--port" (toString $c.ports.http)) | toJson }}
  startupProbe: {tcpSocket: {port: http}, periodSeconds: 2, failureThreshold: 150}
  readinessProbe: {httpGet: {port: http, path: /healthz}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 6}
  # The other port turns callers away when it is full.
  livenessProbe: {httpGet: {port: metrics, path: /metrics}, periodSeconds: 20, timeoutSeconds: 15}
{{- end }}

{{- define "tablestream.kind.worker" -}}
container:
  args: {{ toJson (last .).args }}
  readinessProbe:
    exec: {command: [python, -IS, -c, {{ (first .).Files.Get "files/connected.py" | toJson }}]}
    periodSeconds: 10
    timeoutSeconds: 10
{{- end }}

{{- define "tablestream.kind.proxy" -}}
{{- $ := first . }}
{{- $c := last . }}
container:
  command: [sh, /stack/proxy.sh]
  args:
    {{- range include "tablestream.components" $ | fromJson }}
    {{- if .route }}
    - {{ list .route .ports.grpc .ports.http | compact | join ":" | quote }}
    {{- end }}
    {{- end }}
  # proxy.sh looks a service up by its bare name, and this file gives glibc the headless Service of each.
  env: [{name: HOSTALIASES, value: /stack/aliases}]
  readinessProbe: {tcpSocket: {port: internal}, periodSeconds: 2}
  livenessProbe: {tcpSocket: {port: https}, periodSeconds: 20, initialDelaySeconds: 30}
volumes:
  - name: stack
    mountPath: /stack
    projected:
      sources:
        - configMap: {name: {{ $c.fullname }}}
        - secret:
            name: {{ $c.options.tls.existingSecret | default (printf "%s-tls" $c.fullname) | quote }}
            items: [{key: tls.crt, path: tls.pem}, {key: tls.key, path: tls.key}]
{{- end }}

{{- define "tablestream.kind.redis" -}}
{{- $c := last . }}
container:
  command: [sh, /stack/redis.sh]
  args: {{ toJson $c.args }}
  readinessProbe: {exec: {command: [sh, /stack/redis.sh, check]}, periodSeconds: 5, timeoutSeconds: 10}
volumes:
  - name: stack
    mountPath: /stack
    projected:
      sources:
        - configMap: {name: {{ $c.fullname }}}
        - secret: {name: {{ $c.fullname }}, items: [{key: password, path: passwords}]}
  - name: data
    mountPath: /data
    {{- if eq $c.name "redis" }}
    persistentVolumeClaim: {claimName: {{ $c.fullname }}}
    {{- else }}
    emptyDir: {}
    {{- end }}
{{- end }}

{{- define "tablestream.kind.admin" -}}
container:
  command: [sh, -c, "trap exit TERM; while :; do sleep 3600 & wait; done"]
{{- if (first .).Values.backup.enabled }}
{{ include "tablestream.backups" (first .) }}
{{- end }}
{{- end }}

{{- define "tablestream.kind.backup" -}}
container:
  command: [sh, -c, {{ (first .).Files.Get "files/backup.sh" | toJson }}, backup.sh]
  args: {{ concat (list "/backups" (toString (int (last .).options.keep))) (last .).options.extraArgs | toJson }}
{{ include "tablestream.backups" (first .) }}
{{- end }}

{{- define "tablestream.backups" -}}
volumes:
  - name: backups
    mountPath: /backups
    persistentVolumeClaim:
      claimName: {{ .Values.backup.existingClaim | default (printf "%s-backups" (include "tablestream.name" .)) | quote }}
{{- end }}
