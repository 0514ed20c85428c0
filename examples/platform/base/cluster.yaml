apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: shop
spec:
  topology:
    classRef:
      name: aks
    version: v1.33.2
    workers:
      machinePools:
      - class: system
        name: system
        replicas: 3
    variables:
    - name: group
      value: /subscriptions/5ab5c819-0000-4000-8000-000000000001/resourceGroups/shop-dev
    - name: maxPods
      value: 50
