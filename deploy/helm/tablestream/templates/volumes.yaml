{{- $components := include "tablestream.components" . | fromJson }}
{{- range $claim, $c := dict "redis" $components.redis "backups" $components.backup }}
{{- if and $c (not $c.options.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "tablestream.metadata" (list $ $claim) | nindent 2 }}
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: {{ quote $c.options.storage.size }}}}
  {{- with $c.options.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
