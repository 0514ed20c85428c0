# Apply this only once armguard runs with RuntimeHooks=true, and delete it first. Cluster API's manager does not start
# while an ExtensionConfig cannot be reached.
apiVersion: runtime.cluster.x-k8s.io/v1beta2
kind: ExtensionConfig
metadata:
  name: armguard
  annotations:
    runtime.cluster.x-k8s.io/inject-ca-from-secret: armguard-system/armguard-webhook-service-cert
spec:
  clientConfig:
    service:
      namespace: armguard-system
      name: armguard-webhook-service
      port: 443
