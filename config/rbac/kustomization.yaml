apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
- role.yaml
- aso_role.yaml
- certificate_role.yaml
- leader_election.yaml
- service_account.yaml
- tenant_roles.yaml
