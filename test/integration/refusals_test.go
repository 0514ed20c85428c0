package integration

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/app/output"
)

var (
	// printedValue may be a whole object, with the names of all its fields.
	printedValue = regexp.MustCompile(`Invalid value: (\[.*?\]|\{.*?\}|".*?"): `)
	lastName     = regexp.MustCompile(`(\w+)(\[[^\]]*\])*$`)
)

// isAbout reports whether a refusal of CAPZ's, or of the API server's, is about the field of a finding. CAPZ's paths
// often lack steps, and some refusals have no path, so this looks for the field's own name.
func isAbout(refusal error, f output.Finding) bool {
	_, message, _ := strings.Cut(refusal.Error(), "denied the request:")
	message = printedValue.ReplaceAllString(cmp.Or(message, refusal.Error()), "")
	name := lastName.FindStringSubmatch(f.Field)[1]
	if regexp.MustCompile(`(?i)\b`+name+`\b`).MatchString(message) && name != "spec" {
		return true
	}
	return slices.ContainsFunc(otherNames, func(other [2]string) bool {
		return regexp.MustCompile(other[0]+`(\[\d+\])*$`).MatchString(f.Field) && regexp.MustCompile(other[1]).MatchString(message)
	})
}

// otherNames pairs the ending of a field with how CAPZ refuses it without its name.
var otherNames = [][2]string{
	{`spec\.template\.spec`, `spec.template.spec field is immutable`},
	{`sshPublicKey`, `sshKey`},
	{`\.frontendIPs(Count)?`, `frontendIPConfigs`},
	{`\.frontendIPsCount|controlPlaneOutboundLB`, `panic: .*makeslice`},
	{`spec\.identity|systemAssignedIdentityRole|controlPlaneEnabled`, `panic: .*nil pointer`},
	{`spec\.identity`, `must be set to 'UserAssigned'`},
	{`identityRef\.kind`, `identityRef\.name`},
	{`boot\.userManaged`, `StorageAccountURI`},
	{`systemAssignedIdentityRole\.name`, `roleAssignmentName`},
	{`rollingUpdate`, `rolling update`},
	{`cpuCfsQuotaPeriod`, `CPUfsQuotaPeriod`},
	{`apiServerAccessProfile\.\w+`, `apiServerAccessProfile: `},
	{`\.lun`, `dataDisks: (Duplicate value: \d|.*logical unit)`},
	{`\.nameSuffix`, `dataDisks: Duplicate value: "`},
	{`\.providerID`, `userAssignedIdentities: `},
	{`\.privateLinkServiceID`, `service ID`},
	{`\.priority`, `priorities`},
	{`\.role`, `subnets\[\d+\]: Duplicate value`},
	{`subnets\[0\]\.cidrBlocks`, `panic: .*nil pointer`},
	{`orchestrationMode`, `Flexible orchestration`},
	{`\.maxPrice`, `spec.template.spec field is immutable`},
	{`spec\.networkInterfaces`, `AcceleratedNetworking: .*immutable`},
	{`networkDataplane`, `network dataplane`},
}
