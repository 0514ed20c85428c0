---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.1
  name: armreports.armguard.cluster.x-k8s.io
spec:
  group: armguard.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: ARMReport
    listKind: ARMReportList
    plural: armreports
    singular: armreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.severity
      name: Severity
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.errorCount
      name: Errors
      type: integer
    - jsonPath: .status.warningCount
      name: Warnings
      type: integer
    - jsonPath: .status.missingCount
      name: Missing
      type: integer
    - jsonPath: .status.unknownCount
      name: Unknown
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ARMReport says whether the Cluster of the same name breaks a
          rule, and whether what it depends on exists.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ARMReportSpec is what people add to a report.
            properties:
              requires:
                description: Requires are further resources that must exist, such
                  as a registry or a vault.
                items:
                  description: |-
                    ResourceReference names an Azure resource by its ARM ID, or by the ASO object in the same namespace that stands
                    for it. It has either ARMID, or all of Group, Kind and Name.
                  properties:
                    armId:
                      description: ARMID is the ID of the resource in Azure.
                      type: string
                    group:
                      description: Group is the API group of the ASO object.
                      type: string
                    kind:
                      description: Kind is the kind of the ASO object.
                      type: string
                    name:
                      description: Name is the Kubernetes name of the ASO object.
                      type: string
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
          status:
            description: ARMReportStatus is how a cluster stands.
            properties:
              conditions:
                description: Conditions are Ready, Verified and Paused.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dependencies:
                description: Dependencies are the first of the cluster's owners and
                  references, the missing and unknown before the others.
                items:
                  description: Dependency is an Azure resource that a cluster needs.
                  properties:
                    field:
                      description: Field is the JSON path in that object.
                      maxLength: 1024
                      type: string
                    id:
                      description: ID is absent if it cannot be known yet.
                      maxLength: 1024
                      type: string
                    message:
                      description: Message is the same for people.
                      maxLength: 1024
                      type: string
                    object:
                      description: Object is the kind, namespace and name of the first
                        object that needs the resource.
                      maxLength: 1024
                      type: string
                    reason:
                      description: Reason is the cause of any state but Exists, in
                        one word.
                      maxLength: 64
                      type: string
                    relation:
                      description: Relation is owner or references.
                      enum:
                      - owner
                      - references
                      type: string
                    state:
                      description: State says whether the resource exists.
                      enum:
                      - Exists
                      - Missing
                      - Unknown
                      - NotReadable
                      type: string
                  required:
                  - field
                  - object
                  - relation
                  - state
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              errorCount:
                description: ErrorCount is the number of findings that are errors.
                format: int32
                type: integer
              findings:
                description: Findings are the first of those on the cluster's objects,
                  errors before warnings.
                items:
                  description: Finding is one problem in one field of a stored object.
                  properties:
                    field:
                      description: Field is the JSON path in the object.
                      maxLength: 1024
                      type: string
                    message:
                      description: Message is the problem and its remedy.
                      maxLength: 1024
                      type: string
                    object:
                      description: Object is the object's kind, namespace and name.
                      maxLength: 1024
                      type: string
                    rule:
                      description: Rule is the ID that `armguard rules` explains.
                      maxLength: 64
                      type: string
                    severity:
                      description: Severity is error or warning.
                      enum:
                      - error
                      - warning
                      type: string
                  required:
                  - field
                  - message
                  - object
                  - rule
                  - severity
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              missingCount:
                description: MissingCount is the number of dependencies that do not
                  exist.
                format: int32
                type: integer
              severity:
                description: Severity is set while Ready is False.
                enum:
                - Error
                - Warning
                type: string
              unknownCount:
                description: UnknownCount is the number of those that may or may not.
                format: int32
                type: integer
              warningCount:
                description: WarningCount is the number of the other findings.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
