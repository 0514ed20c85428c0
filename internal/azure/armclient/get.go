package armclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

const maxPages = 200

// get reads all pages of an answer.
func (s *Session) get(ctx context.Context, q *facts.Question) (content any, failed *failure) {
	query := url.Values{"api-version": {q.Version}}
	maps.Copy(query, q.Query)
	if q.Version == "" {
		version, failed := s.version(ctx, q.Path)
		if failed != nil {
			return nil, failed
		}
		query.Set("api-version", version)
	}
	link := s.link(q.Path, query)
	for range maxPages {
		request, err := runtime.NewRequest(ctx, http.MethodGet, link)
		if err != nil {
			return nil, errNoAnswer
		}
		status, page, failed := s.send(request)
		if failed == nil && status != http.StatusOK {
			failed = failureOf(status, page)
		}
		if failed != nil {
			return nil, failed
		}
		if content, err = q.Read(content, page); err != nil {
			return nil, errUnreadable
		}
		var more struct {
			NextLink string `json:"nextLink"`
		}
		_ = json.Unmarshal(page, &more) // One answer is an array.
		if link = more.NextLink; link == "" {
			return content, nil
		}
	}
	return nil, failing(facts.Unavailable, "Azure's list has no end")
}

// link escapes path, so that no name can alter the request.
func (s *Session) link(path string, query url.Values) string {
	return runtime.JoinPaths(s.arm.Endpoint(), (&url.URL{Path: path}).EscapedPath()) + "?" + query.Encode()
}

// send fails only if there is no response to go by.
func (s *Session) send(request *policy.Request) (status int, body []byte, failed *failure) {
	response, err := s.arm.Pipeline().Do(request)
	if errors.As(err, &failed) {
		return 0, nil, failed
	} else if err != nil {
		return 0, nil, errNoAnswer
	}
	defer response.Body.Close()
	if body, err = runtime.Payload(response); err != nil {
		return 0, nil, errNoAnswer
	}
	return response.StatusCode, body, nil
}

// pinnedVersions answer in every region. Other types take the version that their provider lists.
var pinnedVersions = map[string][]armid.Type{
	"2022-12-01": {armid.Subscription},
	"2021-04-01": {armid.ResourceGroup},
	"2024-03-01": {
		armid.Image, armid.CapacityReservationGroup, armid.VirtualNetwork, armid.Subnet, armid.PublicIP, armid.PublicIPPrefix,
		armid.NATGateway, armid.ApplicationGateway, armid.ApplicationSecurityGroup, armid.ScaleSet, armid.VirtualMachine,
	},
	"2025-02-01": {armid.AKSCluster, armid.AgentPool},
	"2023-07-03": {armid.GalleryImage, armid.GalleryImageVersion},
	"2023-04-02": {armid.DiskEncryptionSet},
	"2023-01-31": {armid.UserAssignedIdentity},
	"2022-04-01": {armid.RoleAssignment, armid.RoleDefinition},
	"2020-06-01": {armid.PrivateDNSZone},
}

// withoutGET are links between resources, which answer only to HEAD.
var withoutGET = []armid.Type{
	"Microsoft.ApiManagement/service/groups/users", "Microsoft.ApiManagement/service/products/apis", "Microsoft.ApiManagement/service/products/groups",
}

// version returns the one with which to read a resource.
func (s *Session) version(ctx context.Context, path string) (string, *failure) {
	id, err := armid.Parse(path)
	if err != nil || id.Type.In(withoutGET) {
		return "", failing(facts.NotReadable, "Azure cannot be asked for this type")
	}
	for version, types := range pinnedVersions {
		if id.Type.In(types) {
			return version, nil
		}
	}
	provider := facts.Facts{Source: s.until(ctx)}.Provider(id.Subscription, facts.NamespaceOf(id.Type))
	if provider.IsMissing() && !provider.Problem.LacksSubscription() {
		return "", failing(facts.NotReadable, "Azure does not know this provider")
	} else if provider.Problem != nil {
		return "", &failure{Problem: provider.Problem}
	}
	topLevel := strings.Join(strings.SplitN(string(id.Type), "/", 3)[:2], "/")
	listed := cmp.Or(provider.Value.Type(id.Type), provider.Value.Type(armid.Type(topLevel)))
	if listed == nil || len(listed.APIVersions) == 0 {
		return "", failing(facts.NotReadable, "Azure lists no API version for this type")
	}
	return listed.APIVersions[0], nil
}
