# ASO's manager, with no credential of its own. It signs in with what CAPZ gives it, and its pod's token.
apiVersion: v1
kind: ServiceAccount
metadata: {name: aso}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: aso}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, namespace: capz-system, name: aso}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: aso}
spec: {selfSigned: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: aso}
spec:
  secretName: aso-cert
  dnsNames: [aso.capz-system.svc]
  issuerRef: {name: aso}
---
apiVersion: v1
kind: Service
metadata: {name: aso}
spec:
  selector: {app: aso}
  ports:
  - {port: 443, targetPort: 9443}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: aso}
spec:
  selector:
    matchLabels: {app: aso}
  template:
    metadata:
      labels: {app: aso}
    spec:
      serviceAccountName: aso
      securityContext: {runAsNonRoot: true}
      containers:
      - name: manager
        args: [--crd-management=none, --webhook-port=9443, --webhook-cert-dir=/cert, "--health-addr=:8081"]
        env:
        - {name: POD_NAMESPACE, value: capz-system}
        readinessProbe:
          httpGet: {path: /readyz, port: 8081}
        volumeMounts:
        - {name: cert, mountPath: /cert}
        - {name: token, mountPath: /var/run/secrets/tokens}
      volumes:
      - name: cert
        secret: {secretName: aso-cert}
      - name: token
        projected:
          sources:
          - serviceAccountToken: {audience: "api://AzureADTokenExchange", path: azure-identity}
