apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: data, namespace: shop}
spec:
  interval: 1h
  chart:
    spec:
      chart: data
      version: 2.0.0
      sourceRef: {kind: HelmRepository, name: platform}
  values:
    tier: standard
