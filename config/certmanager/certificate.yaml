apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: selfsigned-issuer
spec:
  selfSigned: {}
---
# The API server trusts this authority, and so both the old serving certificate and the new while one replaces the other.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: ca
spec:
  isCA: true
  commonName: armguard-ca
  secretName: armguard-ca
  duration: 87600h
  privateKey:
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: armguard-selfsigned-issuer
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: ca-issuer
spec:
  ca:
    secretName: armguard-ca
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
    name: armguard-ca-issuer
