{{- range $c := omit (include "tablestream.components" . | fromJson) "backup" }}
{{- $single := has .kind (list "redis" "admin") }}
{{- $selector := include "tablestream.selector" (list $ .name) | fromYaml | toJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tablestream.metadata" (list $ .name) | nindent 2 }}
spec:
  {{- if $single }}
  replicas: 1
  strategy: {type: Recreate}
  {{- else }}
  {{- if not .options.autoscaling.enabled }}
  replicas: {{ .options.replicas }}
  {{- end }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 50%}}
  {{- end }}
  selector: {matchLabels: {{ $selector }}}
  template: {{- include "tablestream.pod" (list $ .) | nindent 4 }}
{{- if and .options.disruptionBudget.enabled (not $single) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "tablestream.metadata" (list $ .name) | nindent 2 }}
spec:
  selector: {matchLabels: {{ $selector }}}
  maxUnavailable: {{ .options.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
{{- end }}
{{- if and .options.autoscaling.enabled (not $single) }}
{{- with .options.autoscaling }}
{{- if gt (int .minReplicas) (int .maxReplicas) }}
{{- fail (printf "For %s, autoscaling.minReplicas is above maxReplicas." $c.name) }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "tablestream.metadata" (list $ $c.name) | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $c.fullname }}}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: AverageValue, averageValue: {{ quote .targetCpu }}}}
  # The streams of a replica that goes all resume on the others.
  behavior: {scaleDown: {policies: [{type: Pods, value: 1, periodSeconds: 120}]}}
{{- end }}
{{- end }}
{{- end }}
