resources:
- class.yaml
- cluster.yaml
