{{- range $use, $ingress := pick .Values.ingress "web" "grpc" }}
{{- if .host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "tablestream.metadata" (list $ $use) | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with $.Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote .host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ include "tablestream.name" $ }}-proxy, port: {name: https}}}
{{- end }}
{{- end }}
