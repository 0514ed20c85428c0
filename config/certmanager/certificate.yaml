apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: selfsigned-issuer
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-cert
spec:
  secretName: armguard-webhook-service-cert
  dnsNames:
  - armguard-webhook-service.armguard-system.svc
  - armguard-webhook-service.armguard-system.svc.cluster.local
  issuerRef:
    kind: Issuer
    name: armguard-selfsigned-issuer
