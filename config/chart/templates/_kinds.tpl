{{/*
Gives, as JSON, what crdPattern matches of kinds.json. It must agree with the manager's package kindfilter.
  capzGroup, capz: the API group of CAPZ, and its guarded resources
  aso: pairs of apiGroups and resources
*/}}
{{- define "armguard.guarded" }}
  {{- $known := .Files.Get "kinds.json" | mustFromJson }}
  {{- /* What is guarded, each like "group/resource" or "group/*". */}}
  {{- $guarded := list }}
  {{- $kinds := keys $known.resources | join "\n" }}
  {{- $wholeGroups := print (join "/*\n" $known.asoGroups) "/*" }}
  {{- range $i, $entry := splitList ";" .Values.crdPattern }}
    {{- /* As in ASO, spaces count in an entry with wildcards, and only there. */}}
    {{- $glob := ternary $entry (trim $entry) (regexMatch "[*?]" $entry) }}
    {{- $regex := regexQuoteMeta $glob | replace "\\*" ".*" | replace "\\?" "." | printf "(?im)^%s$" }}
    {{- $matches := regexFindAll $regex $kinds -1 }}
    {{- if and (not $matches) $.Values.validateCRDPattern }}
      {{- fail (printf "entry %d of crdPattern, %q, matches no kind that armguard knows; write it as group/Kind or group/*, or for a newer kind set validateCRDPattern to false" (add1 $i) $entry) }}
    {{- end }}
    {{- range $matches }}{{ $guarded = append $guarded (get $known.resources .) }}{{ end }}
    {{- $guarded = concat $guarded (regexFindAll $regex $wholeGroups -1) }}

    {{- /* A group or a kind of ASO that armguard does not know counts if it is spelled out. */}}
    {{- $name := trim $entry | lower }}
    {{- if regexMatch "^[^*? /]*\\.azure\\.com/\\*$" $name }}
      {{- $guarded = append $guarded $name }}
    {{- else if and (not $matches) (regexMatch "^[^*? /]*\\.azure\\.com/[^*? /]+$" $name) }}
      {{- $guarded = append $guarded (include "armguard.plural" $name) }}
    {{- end }}
  {{- end }}

  {{- $resources := dict }}
  {{- range uniq $guarded | sortAlpha }}
    {{- $parts := splitList "/" . }}
    {{- $_ := set $resources (first $parts) (append (get $resources (first $parts) | default list) (last $parts)) }}
  {{- end }}
  {{- $aso := list }}
  {{- $whole := list }}
  {{- range $group, $names := omit $resources $known.capzGroup }}
    {{- if has "*" $names }}
      {{- $whole = append $whole $group }}
    {{- else }}
      {{- $aso = append $aso (dict "apiGroups" (list $group) "resources" $names) }}
    {{- end }}
  {{- end }}
  {{- with $whole }}{{ $aso = append $aso (dict "apiGroups" . "resources" (list "*")) }}{{ end }}
  {{- dict "capzGroup" $known.capzGroup "capz" (get $resources $known.capzGroup | default list) "asoGroups" $known.asoGroups "aso" $aso | toJson }}
{{- end }}

{{/* Guesses the resource of a lower-case kind, as Kubernetes' libraries do. */}}
{{- define "armguard.plural" }}
  {{- if hasSuffix "endpoints" . }}{{ . }}
  {{- else if hasSuffix "s" . }}{{ . }}es
  {{- else if hasSuffix "y" . }}{{ trimSuffix "y" . }}ies
  {{- else }}{{ . }}s
  {{- end }}
{{- end }}
