package fakearm

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/capz-armguard/armguard/internal/target/asokinds"
)

// This file has what Azure offers, which is the same in every subscription and region. A test of the package facts holds it to the SDK's models.

// catalogue answers the GETs whose path, in lower case and below its subscription, matches a pattern.
type catalogue struct {
	pattern *regexp.Regexp
	reply   func(r *http.Request) Reply
}

func fixed(text string) func(*http.Request) Reply {
	return func(*http.Request) Reply { return Reply{Status: http.StatusOK, Body: text} }
}

var catalogues = []catalogue{
	{regexp.MustCompile(`^$`), subscription},
	{regexp.MustCompile(`^/providers/[^/]+$`), provider},
	{regexp.MustCompile(`^/providers/microsoft.compute/skus$`), skuPage},
	{regexp.MustCompile(`^/providers/microsoft.compute/locations/[^/]+/usages$`), fixed(computeUsages)},
	{regexp.MustCompile(`^/providers/microsoft.network/locations/[^/]+/usages$`), fixed(networkUsages)},
	{regexp.MustCompile(`/communitygalleries/[^/]+/images/[^/]+$`), fixed(communityImage)},
	{regexp.MustCompile(`/communitygalleries/[^/]+/images/[^/]+/versions$`), communityVersions},
	{regexp.MustCompile(`/communitygalleries/[^/]+/images/[^/]+/versions/[^/]+$`), fixed(communityVersion)},
	{regexp.MustCompile(`/artifacttypes/vmimage/offers/[^/]+/skus/[^/]+/versions$`), fixed(`[{"name": "1.10.0"}, {"name": "1.9.0"}]`)},
	{regexp.MustCompile(`/artifacttypes/vmimage/offers/[^/]+/skus/[^/]+/versions/[^/]+$`), fixed(marketplaceImage)},
	{regexp.MustCompile(`^/providers/microsoft.marketplaceordering/.*/agreements/current$`), fixed(`{"properties": {"accepted": true, "signature": "A-SIGNATURE"}}`)},
	{regexp.MustCompile(`^/providers/microsoft.containerservice/locations/[^/]+/kubernetesversions$`), kubernetesVersions},
	{regexp.MustCompile(`^/providers/microsoft.features/providers/[^/]+/features/[^/]+$`), fixed(`{"properties": {"state": "Registered"}}`)},
	{regexp.MustCompile(`^/providers/microsoft.authorization/policy(set)?definitions$`), fixed(`{"value": []}`)},
}

var subscriptionPrefix = regexp.MustCompile(`^/subscriptions/[^/]+`)

// fromCatalogue takes a GET.
func fromCatalogue(r *http.Request) (_ Reply, isListed bool) {
	below := subscriptionPrefix.ReplaceAllString(strings.ToLower(r.URL.Path), "")
	for _, each := range catalogues {
		if each.pattern.MatchString(below) {
			return each.reply(r), true
		}
	}
	return Reply{}, false
}

func subscription(r *http.Request) Reply {
	return ok(body{"id": r.URL.Path, "subscriptionId": path.Base(r.URL.Path), "displayName": "Tests", "state": "Enabled"})
}

// provider has ASO's types, each in every region.
func provider(r *http.Request) Reply {
	namespace, types := path.Base(r.URL.Path), []body{}
	for _, kind := range asokinds.Embedded().Kinds {
		if of, name, _ := strings.Cut(string(kind.Type), "/"); strings.EqualFold(of, namespace) {
			types = append(types, body{"resourceType": name, "apiVersions": []string{"2025-01-01-preview", "2023-07-01", "2022-07-01"}})
		}
	}
	return ok(body{"namespace": namespace, "registrationState": "Registered", "resourceTypes": types})
}

var filteredRegion = regexp.MustCompile(`location eq '([^']*)'`)

// skuPage has the plain sizes on a second page.
func skuPage(r *http.Request) Reply {
	location := "northeurope"
	if match := filteredRegion.FindStringSubmatch(r.URL.Query().Get("$filter")); match != nil {
		location = match[1]
	}
	text := fmt.Sprintf(`{"value": [%s], "nextLink": %q}`, ableSize, "https://"+r.Host+r.URL.RequestURI()+"&page=2")
	if r.URL.Query().Has("page") {
		text = `{"value": [` + plainSizes + `]}`
	}
	return Reply{Status: http.StatusOK, Body: strings.ReplaceAll(text, "REGION", location)}
}

const ableSize = `
{"resourceType": "virtualMachines", "name": "Standard_D2s_v5", "family": "standardDSv5Family", "locations": ["REGION"],
 "capabilities": [{"name": "vCPUs", "value": "2"}, {"name": "PremiumIO", "value": "True"}, {"name": "EphemeralOSDiskSupported", "value": "True"},
  {"name": "AcceleratedNetworkingEnabled", "value": "True"}, {"name": "MaxResourceVolumeMB", "value": "76800"},
  {"name": "MemoryGB", "value": "1.75"}, {"name": "EncryptionAtHostSupported", "value": "True"}, {"name": "CpuArchitectureType", "value": "x64"}],
 "locationInfo": [{"location": "REGION", "zones": ["3", "1", "2"], "zoneDetails": [{"Name": ["1"], "capabilities": [{"name": "UltraSSDAvailable", "value": "True"}]}]}],
 "restrictions": [{"type": "Zone", "reasonCode": "NotAvailableForSubscription", "restrictionInfo": {"zones": ["3"]}}]}`

const plainSizes = `
{"resourceType": "disks", "name": "Premium_LRS", "locations": ["REGION"]},
{"resourceType": "availabilitySets", "name": "Aligned", "capabilities": [{"name": "MaximumPlatformFaultDomainCount", "value": "3"}]},
{"resourceType": "virtualMachines", "name": "Standard_B2s", "family": "standardBSFamily", "locations": ["REGION"],
 "capabilities": [{"name": "vCPUs", "value": "2"}, {"name": "MemoryGB", "value": "4"}, {"name": "PremiumIO", "value": "False"},
  {"name": "CpuArchitectureType", "value": "x64"}],
 "locationInfo": [{"location": "REGION", "zones": []}]},
{"resourceType": "virtualMachines", "name": "Standard_B1ms", "locations": ["REGION"], "capabilities": [{"name": "vCPUs", "value": "1"}, {"name": "MemoryGB", "value": "2"}]},
{"resourceType": "virtualMachines", "name": "Standard_B2ts_v2", "locations": ["REGION"], "capabilities": [{"name": "vCPUs", "value": "2"}, {"name": "MemoryGB", "value": "1"}]},
{"resourceType": "virtualMachines", "name": "Standard_M8ms", "family": "standardMSFamily", "locations": ["REGION"],
 "restrictions": [{"type": "Location", "reasonCode": "NotAvailableForSubscription", "values": ["REGION"]}]}`

const computeUsages = `{"value": [
{"name": {"value": "cores"}, "currentValue": 60, "limit": 100},
{"name": {"value": "lowPriorityCores"}, "currentValue": 0, "limit": 200},
{"name": {"value": "standardBSFamily"}, "currentValue": 4, "limit": 24}]}`

const networkUsages = `{"value": [{"name": {"value": "PublicIPAddresses"}, "currentValue": 10, "limit": 1000, "unit": "Count"}]}`

const (
	communityImage   = `{"properties": {"osType": "Linux", "osState": "Generalized", "hyperVGeneration": "V1", "architecture": "x64"}}`
	communityVersion = `{"properties": {"storageProfile": {"osDiskImage": {"diskSizeGB": 30}}}}`
	marketplaceImage = `{"properties": {"hyperVGeneration": "V1", "architecture": "x64", "osDiskImage": {"operatingSystem": "Linux"},
 "imageDeprecationStatus": {"imageState": "Active"}}}`
)

// The versions of Kubernetes that there are.
const oldestMinor, newestMinor, newestPatch = 30, 36, 9

func patchesOf(minor int) (versions []string) {
	for patch := range newestPatch + 1 {
		versions = append(versions, fmt.Sprintf("1.%d.%d", minor, patch))
	}
	return versions
}

func communityVersions(*http.Request) Reply {
	var versions []body
	for minor := oldestMinor; minor <= newestMinor; minor++ {
		for _, name := range patchesOf(minor) {
			versions = append(versions, body{"name": name})
		}
	}
	return ok(body{"value": versions})
}

func kubernetesVersions(*http.Request) Reply {
	var minors []body
	for minor := oldestMinor; minor <= newestMinor; minor++ {
		patches := body{}
		for i, name := range patchesOf(minor) {
			patches[name] = body{"upgrades": append(patchesOf(minor)[i+1:], patchesOf(minor+1)...)}
		}
		minors = append(minors, body{"version": fmt.Sprint("1.", minor), "capabilities": body{"supportPlan": []string{"KubernetesOfficial"}}, "patchVersions": patches})
	}
	return ok(body{"values": minors})
}
