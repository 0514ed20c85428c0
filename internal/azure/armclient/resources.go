package armclient

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
)

// catalogueAge is how long the lists of API versions and VM sizes are kept. They are large and seldom change.
const catalogueAge = time.Hour

// Resource is what armguard keeps of one that exists.
type Resource struct {
	Location string `json:"location"`
}

// pinnedVersions answer in every region. Other types take the version that their provider lists.
var pinnedVersions = map[string][]armid.Type{
	"2022-12-01": {armid.Subscription},
	"2021-04-01": {armid.ResourceGroup},
	"2024-03-01": {
		armid.Image, armid.CapacityReservationGroup, armid.VirtualNetwork, armid.Subnet, armid.PublicIP, armid.PublicIPPrefix,
		armid.NATGateway, armid.ApplicationGateway, armid.ApplicationSecurityGroup,
	},
	"2023-07-03": {armid.GalleryImage, armid.GalleryImageVersion},
	"2023-04-02": {armid.DiskEncryptionSet},
	"2023-01-31": {armid.UserAssignedIdentity},
	"2020-06-01": {armid.PrivateDNSZone},
}

// withoutGET are links between resources, which answer only to HEAD.
var withoutGET = []armid.Type{
	"Microsoft.ApiManagement/service/groups/users", "Microsoft.ApiManagement/service/products/apis", "Microsoft.ApiManagement/service/products/groups",
}

// Resource looks up one resource.
func (s *Session) Resource(ctx context.Context, id armid.ID) Answer[Resource] {
	path, t := id.String(), id.Type
	if t.Is(armid.GalleryImageVersion) && strings.EqualFold(id.Name, "latest") {
		// Compute understands "latest", but it is no resource.
		path = path[:len(path)-len("/versions/latest")]
		t = armid.GalleryImage
	}
	return cached(ctx, s, s.client.resources, path, s.client.options.Period, func() (Resource, *Problem) {
		version, problem := s.version(ctx, id.Subscription, t)
		if problem != nil {
			return Resource{}, problem
		}
		return get[Resource](ctx, s, s.link(path, url.Values{"api-version": {version}}))
	})
}

func (s *Session) version(ctx context.Context, subscription string, t armid.Type) (string, *Problem) {
	for version, types := range pinnedVersions {
		if t.In(types) {
			return version, nil
		}
	}
	if t.In(withoutGET) {
		return "", &Problem{Reason: NotReadable, Text: "Azure cannot be asked for this type"}
	}
	namespace, name, _ := strings.Cut(strings.ToLower(string(t)), "/")
	path := "/providers/" + namespace
	if subscription != "" {
		path = "/subscriptions/" + subscription + path
	}
	listed := cached(ctx, s, s.client.versions, path, catalogueAge, func() (map[string]string, *Problem) { return s.listVersions(ctx, path) })
	topLevel, _, _ := strings.Cut(name, "/")
	version := cmp.Or(listed.Value[name], listed.Value[topLevel])
	if listed.Problem == nil && version == "" {
		return "", &Problem{Reason: NotReadable, Text: "Azure lists no API version for this type"}
	}
	return version, listed.Problem
}

// listVersions returns the newest stable version of each of a provider's types, or else its newest preview.
func (s *Session) listVersions(ctx context.Context, path string) (map[string]string, *Problem) {
	type provider struct {
		ResourceTypes []struct {
			ResourceType string   `json:"resourceType"`
			APIVersions  []string `json:"apiVersions"`
		} `json:"resourceTypes"`
	}
	body, problem := get[provider](ctx, s, s.link(path, url.Values{"api-version": {"2021-04-01"}}))
	versions := map[string]string{}
	for _, t := range body.ResourceTypes {
		var stable, newest string
		for _, version := range t.APIVersions {
			newest = max(newest, version)
			if len(version) == len(time.DateOnly) {
				stable = max(stable, version)
			}
		}
		versions[strings.ToLower(t.ResourceType)] = cmp.Or(stable, newest)
	}
	return versions, problem
}
