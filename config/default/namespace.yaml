apiVersion: v1
kind: Namespace
metadata:
  name: armguard-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
