apiVersion: v2
name: armguard
description: Admission webhooks that refuse what Azure would refuse later, beside Cluster API Provider Azure and Azure Service Operator.
type: application
# `make release` sets both versions.
version: 0.0.0
appVersion: v0.0.0
# The webhooks need match conditions. Managed clusters add a suffix to their version, hence "-0".
kubeVersion: ">=1.30.0-0"
keywords: [azure, cluster-api, admission]
annotations:
  artifacthub.io/license: Apache-2.0
