package facts

import "github.com/capz-armguard/armguard/internal/arm/armid"

// Validator has Azure judge a request that is not carried out. That takes a POST, so it is no Source, and no snapshot has its answers.
// It is safe for concurrent use.
type Validator interface {
	// Validate returns what Azure has against a request. Azure does not try all that it would later, so none proves nothing.
	Validate(by Credential, s Submission) ([]Objection, *Problem)
	// LeaveOut notes that a request is not submitted, and why.
	LeaveOut(address, reason string)
	// IsTaken reports whether another resource has a name that must be unique in all of Azure. Its type must have a NameCheck.
	IsTaken(by Credential, id armid.ID) (bool, *Problem)
}

// Submission is a PUT that has no secret in it.
type Submission struct {
	ID                   armid.ID
	APIVersion, Location string
	// Body is decoded JSON, whose texts are those of a deployment template.
	Body map[string]any
}

// DeniedByPolicy is the code of an Objection of Azure Policy.
const DeniedByPolicy = "RequestDisallowedByPolicy"

// Objection is one error of Azure's, with its own words.
type Objection struct {
	Code, Message string
	// Target may be a name, an ID or a path.
	Target string
	// Paths are those in the body that Azure Policy has judged, if it is a denial.
	Paths []string
	// Assignment is the name of the one that denies.
	Assignment string
}

// NameCheck is how a provider is asked whether a name is free.
type NameCheck struct {
	Type    armid.Type
	Version string
}

// NameChecks has the types whose names are unique in all of Azure, and whose providers answer alike.
var NameChecks = []NameCheck{
	{Type: armid.StorageAccount, Version: "2024-01-01"},
	{Type: armid.KeyVault, Version: "2024-11-01"},
	{Type: armid.Registry, Version: "2023-07-01"},
	{Type: armid.ServiceBus, Version: "2021-11-01"},
	{Type: armid.PostgreSQLServer, Version: "2024-08-01"},
	{Type: armid.MySQLServer, Version: "2023-12-30"},
	{Type: "Microsoft.ApiManagement/service", Version: "2022-08-01"},
	{Type: "Microsoft.EventHub/namespaces", Version: "2024-01-01"},
	{Type: "Microsoft.Sql/servers", Version: "2021-11-01"},
}

// NameCheckOf returns that of a type, or nil.
func NameCheckOf(t armid.Type) *NameCheck {
	for i, check := range NameChecks {
		if check.Type.Is(t) {
			return &NameChecks[i]
		}
	}
	return nil
}
