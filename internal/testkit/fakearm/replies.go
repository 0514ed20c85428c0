package fakearm

import (
	"fmt"
	"net/http"
	"time"
)

// Replies that tests use often.
var (
	Missing   = Failure(http.StatusNotFound, "ResourceNotFound")
	Forbidden = Failure(http.StatusForbidden, "AuthorizationFailed")
	Outage    = Reply{Status: http.StatusServiceUnavailable, Body: "<html><body>Service unavailable</body></html>"}
)

// In is a resource that exists in a region.
func In(location string) Reply { return ok(map[string]string{"location": location}) }

// Failure is ARM's usual error.
func Failure(status int, code string) Reply {
	return Reply{Status: status, Body: fmt.Sprintf(`{"error": {"code": %q, "message": "Described for people."}}`, code)}
}

// Throttled asks for a pause.
func Throttled(pause time.Duration) Reply {
	reply := Failure(http.StatusTooManyRequests, "TooManyRequests")
	reply.RetryAfter = fmt.Sprint(int(pause.Seconds()))
	return reply
}

// skuPage has the plain sizes on a second page.
func skuPage(base string, r *http.Request) Reply {
	if r.URL.Query().Has("page") {
		return Reply{Status: http.StatusOK, Body: `{"value": [` + plainSizes + `]}`}
	}
	return Reply{Status: http.StatusOK, Body: fmt.Sprintf(`{"value": [%s], "nextLink": %q}`, ableSize, base+r.URL.RequestURI()+"&page=2")}
}

const ableSize = `
{"resourceType": "virtualMachines", "name": "Standard_D2s_v5", "family": "standardDSv5Family",
 "capabilities": [{"name": "vCPUs", "value": "2"}, {"name": "PremiumIO", "value": "True"}, {"name": "EphemeralOSDiskSupported", "value": "True"},
  {"name": "AcceleratedNetworkingEnabled", "value": "True"}, {"name": "MaxResourceVolumeMB", "value": "76800"},
  {"name": "MemoryGB", "value": "1.75"}, {"name": "EncryptionAtHostSupported", "value": "True"}, {"name": "CpuArchitectureType", "value": "x64"}],
 "locationInfo": [{"location": "northeurope", "zones": ["3", "1", "2"], "zoneDetails": [{"Name": ["1"], "capabilities": [{"name": "UltraSSDAvailable", "value": "True"}]}]}],
 "restrictions": [{"type": "Zone", "reasonCode": "NotAvailableForSubscription", "restrictionInfo": {"zones": ["3"]}}]}`

const plainSizes = `
{"resourceType": "disks", "name": "Premium_LRS"},
{"resourceType": "availabilitySets", "name": "Aligned", "capabilities": [{"name": "MaximumPlatformFaultDomainCount", "value": "3"}]},
{"resourceType": "virtualMachines", "name": "Standard_B2s", "family": "standardBSFamily",
 "capabilities": [{"name": "vCPUs", "value": "2"}, {"name": "MemoryGB", "value": "4"}, {"name": "PremiumIO", "value": "False"},
  {"name": "CpuArchitectureType", "value": "x64"}],
 "locationInfo": [{"location": "northeurope", "zones": []}]},
{"resourceType": "virtualMachines", "name": "Standard_B1ms", "capabilities": [{"name": "vCPUs", "value": "1"}, {"name": "MemoryGB", "value": "2"}]},
{"resourceType": "virtualMachines", "name": "Standard_B2ts_v2", "capabilities": [{"name": "vCPUs", "value": "2"}, {"name": "MemoryGB", "value": "1"}]},
{"resourceType": "virtualMachines", "name": "Standard_M8ms", "family": "standardMSFamily",
 "restrictions": [{"type": "Location", "reasonCode": "NotAvailableForSubscription"}]}`

const usages = `{"value": [
{"name": {"value": "cores"}, "currentValue": 60, "limit": 100},
{"name": {"value": "lowPriorityCores"}, "currentValue": 0, "limit": 200},
{"name": {"value": "standardBSFamily"}, "currentValue": 4, "limit": 24}]}`

const provider = `{"resourceTypes": [
{"resourceType": "vaults", "apiVersions": ["2025-01-01-preview", "2023-07-01", "2022-07-01"]},
{"resourceType": "registries", "apiVersions": ["2023-07-01"]},
{"resourceType": "managedClusters", "apiVersions": ["2025-05-01"]}]}`
