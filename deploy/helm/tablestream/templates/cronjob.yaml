{{- with (include "tablestream.components" . | fromJson).backup }}
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "tablestream.metadata" (list $ .name) | nindent 2 }}
spec:
  schedule: {{ quote .options.schedule }}
  timeZone: {{ quote .options.timeZone }}
  suspend: {{ $.Values.stopped }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [3]}}]}
      activeDeadlineSeconds: {{ int .options.deadlineSeconds }}
      template: {{- include "tablestream.pod" (list $ .) | nindent 8 }}
{{- end }}
