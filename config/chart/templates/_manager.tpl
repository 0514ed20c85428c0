{{/* Changes .deployment as .values say. */}}
{{- define "armguard.configure" }}
  {{- $values := .values }}
  {{- $pod := .deployment.spec.template.spec }}
  {{- $manager := first $pod.containers }}

  {{- $_ := set .deployment.spec "replicas" $values.replicas }}
  {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
    {{- $_ := unset $pod $field }}
    {{- with get $values $field }}{{ $_ := set $pod $field . }}{{ end }}
  {{- end }}
  {{- $_ := set $manager "resources" ($values.resources | default dict) }}

  {{- $image := $values.image.repository }}
  {{- with $values.image.tag }}{{ $image = print $image ":" . }}{{ end }}
  {{- with $values.image.digest }}{{ $image = print $image "@" . }}{{ end }}
  {{- $_ := set $manager "image" $image }}

  {{- $args := append $manager.args (print "--mode=" $values.mode) }}
  {{- $gates := list }}
  {{- range $gate, $isOn := $values.featureGates }}{{ $gates = append $gates (printf "%s=%t" $gate $isOn) }}{{ end }}
  {{- with $gates }}{{ $args = append $args (print "--feature-gates=" (join "," .)) }}{{ end }}
  {{- if ne $values.crdPattern "*" }}{{ $args = append $args (print "--crd-pattern=" $values.crdPattern) }}{{ end }}
  {{- $_ := set $manager "args" (concat $args ($values.extraArgs | default list)) }}
{{- end }}
