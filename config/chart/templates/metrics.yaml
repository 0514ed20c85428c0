{{- if .Values.serviceMonitor.enabled }}
{{- $labels := dict "app.kubernetes.io/name" "armguard" "app.kubernetes.io/component" "metrics" }}
apiVersion: v1
kind: Service
metadata:
  name: armguard-metrics
  namespace: {{ quote .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    app.kubernetes.io/name: armguard
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: armguard
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) (.Values.serviceMonitor.labels | default dict) $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- toYaml $labels | nindent 6 }}
  endpoints:
  - port: metrics
    scheme: https
    interval: {{ .Values.serviceMonitor.interval }}
    # The manager asks the API server whether this token may get /metrics.
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    # Like Cluster API's managers, it makes the certificate of this port for itself as it starts.
    tlsConfig:
      insecureSkipVerify: true
{{- end }}
