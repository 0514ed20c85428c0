package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The conditions of an ARMReport.
const (
	// ReadyCondition is True if no rule is broken and all that the cluster depends on is known to exist.
	ReadyCondition = "Ready"
	// VerifiedCondition is True if every object was checked and Azure has answered every question, and Unknown otherwise.
	VerifiedCondition = "Verified"
	// PausedCondition is True while the rest of the status is not kept up to date.
	PausedCondition = "Paused"
)

// The reasons of ReadyCondition.
const (
	ReadyReason                = "Ready"
	SubscriptionMismatchReason = "SubscriptionMismatch"
	RuleErrorsReason           = "RuleErrors"
	WaitingForOwnerReason      = "WaitingForOwner"
	ReferenceNotFoundReason    = "ReferenceNotFound"
	NotVerifiedReason          = "NotVerified"
)

// LookupDisabledReason says that nothing is verified because the AzureLookup feature gate is off.
const LookupDisabledReason = "LookupDisabled"

// NotCheckedReason says that a report is not verified because armguard cannot check a part of the cluster.
const NotCheckedReason = "NotChecked"

// Severity says who can make a report Ready.
// +kubebuilder:validation:Enum=Error;Warning
type Severity string

const (
	// SeverityError takes a person.
	SeverityError Severity = "Error"
	// SeverityWarning ends by itself once the missing resource exists.
	SeverityWarning Severity = "Warning"
)

// DependencyState says what is known of an owner or a reference.
// +kubebuilder:validation:Enum=Exists;Missing;Unknown;NotReadable
type DependencyState string

// The states. NotReadable is for the types that Azure cannot be asked for.
const (
	DependencyExists      DependencyState = "Exists"
	DependencyMissing     DependencyState = "Missing"
	DependencyUnknown     DependencyState = "Unknown"
	DependencyNotReadable DependencyState = "NotReadable"
)

// Dependency is an Azure resource that a cluster needs.
type Dependency struct {
	// ID is absent if it cannot be known yet.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	ID string `json:"id,omitempty"`

	// Relation is owner or references.
	// +required
	// +kubebuilder:validation:Enum=owner;references
	Relation string `json:"relation"`

	// Object is the kind, namespace and name of the first object that needs the resource.
	// +required
	// +kubebuilder:validation:MaxLength=1024
	Object string `json:"object"`

	// Field is the JSON path in that object.
	// +required
	// +kubebuilder:validation:MaxLength=1024
	Field string `json:"field"`

	// State says whether the resource exists.
	// +required
	State DependencyState `json:"state"`

	// Reason is the cause of any state but Exists, in one word.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	Reason string `json:"reason,omitempty"`

	// Message is the same for people.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message,omitempty"`
}

// ARMReportSpec is what people add to a report.
type ARMReportSpec struct {
	// Requires are further resources that must exist, such as a registry or a vault.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Requires []ResourceReference `json:"requires,omitempty"`
}

// The most entries that the lists in an ARMReportStatus have.
const (
	MaxListedFindings     = 50
	MaxListedDependencies = 100
)

// ARMReportStatus is how a cluster stands.
type ARMReportStatus struct {
	// Conditions are Ready, Verified and Paused.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Severity is set while Ready is False.
	// +optional
	Severity Severity `json:"severity,omitempty"`

	// ErrorCount is the number of findings that are errors.
	// +optional
	ErrorCount int32 `json:"errorCount"`

	// WarningCount is the number of the other findings.
	// +optional
	WarningCount int32 `json:"warningCount"`

	// MissingCount is the number of dependencies that do not exist.
	// +optional
	MissingCount int32 `json:"missingCount"`

	// UnknownCount is the number of those that may or may not.
	// +optional
	UnknownCount int32 `json:"unknownCount"`

	// Findings are the first of those on the cluster's objects, errors before warnings.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	Findings []Finding `json:"findings,omitempty"`

	// Dependencies are the first of the cluster's owners and references, the missing and unknown before the others.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Dependencies []Dependency `json:"dependencies,omitempty"`
}

// ARMReport says whether the Cluster of the same name breaks a rule, and whether what it depends on exists.
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=armreports,categories=cluster-api
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Severity",type=string,JSONPath=`.status.severity`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Errors",type=integer,JSONPath=`.status.errorCount`
// +kubebuilder:printcolumn:name="Warnings",type=integer,JSONPath=`.status.warningCount`
// +kubebuilder:printcolumn:name="Missing",type=integer,JSONPath=`.status.missingCount`
// +kubebuilder:printcolumn:name="Unknown",type=integer,JSONPath=`.status.unknownCount`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ARMReport struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec ARMReportSpec `json:"spec,omitzero"`
	// +optional
	Status ARMReportStatus `json:"status,omitzero"`
}

// ARMReportList is a list of ARMReports.
// +kubebuilder:object:root=true
type ARMReportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ARMReport `json:"items"`
}
