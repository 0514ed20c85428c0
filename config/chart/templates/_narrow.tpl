{{/* Narrows the rules of .holder, a webhook or a role, from all kinds to those of .guarded. */}}
{{- define "armguard.narrow" }}
  {{- $guarded := .guarded }}
  {{- $rules := list }}
  {{- range $rule := .holder.rules }}
    {{- if deepEqual $rule.apiGroups $guarded.asoGroups }}
      {{- $subresource := first $rule.resources | trimPrefix "*" }}
      {{- range $guarded.aso }}
        {{- $resources := list }}
        {{- range .resources }}{{ $resources = append $resources (print . $subresource) }}{{ end }}
        {{- $rules = append $rules (merge (dict "apiGroups" .apiGroups "resources" $resources) $rule) }}
      {{- end }}
    {{- else if has $guarded.capzGroup $rule.apiGroups }}
      {{- $resources := list }}
      {{- range $rule.resources }}
        {{- if has (trimSuffix "/status" .) $guarded.capz }}{{ $resources = append $resources . }}{{ end }}
      {{- end }}
      {{- with $resources }}{{ $rules = append $rules (set $rule "resources" .) }}{{ end }}
    {{- else }}
      {{- $rules = append $rules $rule }}
    {{- end }}
  {{- end }}
  {{- $_ := set .holder "rules" $rules }}
{{- end }}

{{/* Narrows .webhooks. That for the deletion of CRDs has its kinds in a condition, and those are the kinds that can be protected. */}}
{{- define "armguard.narrowWebhooks" }}
  {{- $byName := dict }}
  {{- range .webhooks }}
    {{- include "armguard.narrow" (dict "holder" . "guarded" $.guarded) }}
    {{- $_ := set $byName (splitList "." .name | first) . }}
  {{- end }}
  {{- with $byName.crd }}
    {{- $names := list }}
    {{- $groups := list }}
    {{- range $rule := $byName.protected.rules }}
      {{- if has "*" .resources }}
        {{- $groups = concat $groups .apiGroups }}
      {{- else }}
        {{- range .resources }}{{ $names = append $names (print . "." (first $rule.apiGroups)) }}{{ end }}
      {{- end }}
    {{- end }}
    {{- $condition := printf "oldObject.metadata.name in ['%s'] ||\noldObject.spec.group in ['%s']" (join "', '" $names) (join "', '" $groups) }}
    {{- $_ := set (first .matchConditions) "expression" $condition }}
  {{- end }}
{{- end }}
