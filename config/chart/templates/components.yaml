{{- /*
The files in components/ are what `armguard export template` starts from. This applies the values to them.
Their names are fixed, since the order of mutating webhooks goes by name, and a cluster has one armguard.
*/}}
{{- $guarded := include "armguard.guarded" . | fromJson }}
{{- range $path, $_ := .Files.Glob "components/*" }}
  {{- $object := $.Files.Get $path | replace "armguard-system" $.Release.Namespace | mustFromJson }}
  {{- if eq $object.kind "CustomResourceDefinition" }}
    {{- /* Deleting a CRD would delete every policy. They are not in crds/, where Helm would never upgrade them. */}}
    {{- $_ := set $object.metadata.annotations "helm.sh/resource-policy" "keep" }}
  {{- else if eq $object.kind "Deployment" }}
    {{- include "armguard.configure" (dict "deployment" $object "values" $.Values) }}
  {{- else if eq $object.metadata.name "armguard-aso-reader" | and (eq $object.kind "ClusterRole") }}
    {{- include "armguard.narrow" (dict "holder" $object "guarded" $guarded) }}
  {{- else if $object.webhooks }}
    {{- include "armguard.narrowWebhooks" (dict "webhooks" $object.webhooks "guarded" $guarded) }}
  {{- end }}
---
{{ toYaml $object }}
{{- end }}
