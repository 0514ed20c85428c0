resources:
- group.yaml
