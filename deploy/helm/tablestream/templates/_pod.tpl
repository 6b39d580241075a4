{{/* A pod's template. Takes the root and a component. */}}
{{- define "tablestream.pod" -}}
{{- $ := first . }}
{{- $c := last . }}
{{- $o := $c.options }}
{{- $name := include "tablestream.name" $ }}
{{- $selector := include "tablestream.selector" (list $ $c.name) | fromYaml }}
{{- $kind := include (printf "tablestream.kind.%s" $c.kind) . | fromYaml }}
{{- $archive := has "archive" $c.holds | ternary $.Values.archive dict }}
{{- $drain := has $c.kind (list "service" "gateway" "proxy") | ternary (int $o.drainSeconds) 0 }}
{{- $image := $o.image | default $.Values.image }}

{{- $volumes := append ($kind.volumes | default list) (dict "name" "tmp" "mountPath" "/tmp" "emptyDir" dict) }}
{{- with $archive.existingClaim }}
{{- $volumes = append $volumes (dict "name" "archive" "mountPath" (urlParse $archive.url).path "persistentVolumeClaim" (dict "claimName" .)) }}
{{- end }}

{{- /* A process reads its URLs when it starts, so a new one must replace the pod. */}}
{{- $urls := list (and (has "log" $c.holds) $.Values.redis.url) (and (has "broker" $c.holds) $.Values.broker.url) | compact }}
{{- $annotations := empty $urls | ternary dict (dict "checksum/urls" (toJson $urls | sha256sum)) }}
{{- if has $c.kind (list "proxy" "redis") }}
{{- $_ := set $annotations "checksum/script" ($.Files.Get (printf "files/%s.sh" $c.kind) | sha256sum) }}
{{- end }}

{{- $affinity := $o.affinity }}
{{- if eq $c.kind "backup" }}
{{- /* The admin pod mounts the same volume, which may attach to only one node. */}}
{{- $admin := dict "matchLabels" (include "tablestream.selector" (list $ "admin") | fromYaml) }}
{{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" $admin }}
{{- $affinity = mergeOverwrite (dict "podAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list $term))) $affinity }}
{{- end -}}

metadata:
  labels: {{ merge dict $selector ($archive.podLabels | default dict) $o.podLabels | toJson }}
  annotations: {{ merge $annotations $o.podAnnotations | toJson }}
spec:
  serviceAccountName: {{ if $archive }}{{ $archive.existingServiceAccount | default (printf "%s-archive" $name) | quote }}{{ else }}{{ $name }}{{ end }}
  automountServiceAccountToken: false
  # Their variables would start with TABLESTREAM_, as settings do.
  enableServiceLinks: false
  restartPolicy: {{ eq $c.kind "backup" | ternary "Never" "Always" }}
  terminationGracePeriodSeconds: {{ add $drain 30 }}
  securityContext: {{ toJson $.Values.podSecurityContext }}
  {{- range $field, $value := dict "imagePullSecrets" $.Values.imagePullSecrets "affinity" $affinity | merge (pick $o "nodeSelector" "tolerations" "priorityClassName") }}
  {{- if $value }}
  {{ $field }}: {{ toJson $value }}
  {{- end }}
  {{- end }}
  topologySpreadConstraints:
    {{- range $o.topologySpreadConstraints | default (list (dict "topologyKey" "kubernetes.io/hostname") (dict "topologyKey" "topology.kubernetes.io/zone")) }}
    - {{ merge dict . (dict "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway" "labelSelector" (dict "matchLabels" $selector)) | toJson }}
    {{- end }}
  containers:
    - name: {{ $c.kind }}
      image: {{ printf "%s:%s" $image.repository ($image.tag | default $.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $image.pullPolicy }}
      {{- omit $kind.container "env" | toYaml | nindent 6 }}
      {{- $env := $o.image | empty | ternary (include "tablestream.env" . | fromYamlArray) ($kind.container.env | default list) }}
      {{- with concat $env ($o.extraEnv | default list) }}
      env: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with $archive.existingSecret }}
      envFrom: [{secretRef: {name: {{ quote . }}}}]
      {{- end }}
      {{- with $c.ports }}
      ports:
        {{- range $port, $number := . }}
        - {name: {{ $port }}, containerPort: {{ $number }}}
        {{- end }}
      {{- end }}
      {{- with $drain }}
      lifecycle: {preStop: {exec: {command: [sleep, "{{ . }}"]}}}
      {{- end }}
      resources: {{ toJson $o.resources }}
      securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
      volumeMounts:
        {{- range $volumes }}
        - {{ pick . "name" "mountPath" | toJson }}
        {{- end }}
        {{- range $o.extraVolumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    {{- range concat $volumes $o.extraVolumes }}
    - {{ omit . "mountPath" | toJson }}
    {{- end }}
{{- end }}
