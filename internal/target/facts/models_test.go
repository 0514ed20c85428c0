package facts_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/authorization/armauthorization/v2"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/compute/armcompute/v5"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v6"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/msi/armmsi"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v4"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources"
	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

// This file holds the names that armguard reads, and those that the fake writes, to the models of Azure's SDK.

// fill gives every field a value, down to some depth. A list has one item.
func fill(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case depth == 0 || !v.CanSet():
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), depth)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), depth-1)
		}
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), depth)
	case kind == reflect.Map:
		entry := reflect.New(v.Type().Elem()).Elem()
		fill(entry, depth)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("x"), entry)
	case kind == reflect.String:
		v.SetString("x")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	}
}

// leavesOf returns the paths in a value's JSON, in lower case.
func leavesOf(g *WithT, value any) (paths []string) {
	text, err := json.Marshal(value)
	g.Expect(err).NotTo(HaveOccurred())
	var decoded any
	g.Expect(json.Unmarshal(text, &decoded)).To(Succeed())
	for at, content := range fieldpath.All(decoded, nil) {
		switch content.(type) {
		case string, float64, bool:
			paths = append(paths, strings.ToLower(at.String()))
		}
	}
	return paths
}

func TestEachFieldThatIsReadIsInAModel(t *testing.T) {
	const depth = 7
	for _, c := range []struct {
		ours   any
		models []any
		// newer are the starts of the paths that only a later API version has, or a model that is no dependency of the project.
		newer []string
	}{
		{ours: &facts.Size{}, models: []any{&armcompute.ResourceSKU{}}},
		{ours: &facts.Usage{}, models: []any{&armcompute.Usage{}}},
		{ours: &facts.Usage{}, models: []any{&armnetwork.Usage{}}},
		{ours: &facts.Provider{}, models: []any{&armresources.Provider{}}},
		{ours: &facts.KubernetesVersions{}, models: []any{&armcontainerservice.KubernetesVersionListResult{}}},
		{ours: &facts.UpgradeProfile{}, models: []any{&armcontainerservice.ManagedClusterUpgradeProfile{}}},
		{ours: &facts.Federation{}, models: []any{&armmsi.FederatedIdentityCredential{}}},
		{ours: &facts.RoleAssignment{}, models: []any{&armauthorization.RoleAssignment{}}},
		{ours: &facts.Role{}, models: []any{&armauthorization.RoleDefinition{}}, newer: []string{"properties.permissions[0].condition"}},
		{ours: &facts.DenyAssignment{}, models: []any{&armauthorization.DenyAssignment{}}, newer: []string{"properties.condition", "properties.denyassignmenteffect"}},
		{
			ours: &facts.Resource{},
			models: []any{
				&armresources.GenericResourceExpanded{}, &armmsi.Identity{}, &armnetwork.VirtualNetwork{}, &armcontainerservice.ManagedCluster{}, &armcontainerservice.AgentPool{},
				&armcompute.VirtualMachine{}, &armcompute.VirtualMachineScaleSet{}, &armcompute.VirtualMachineImage{}, &armcompute.GalleryImage{},
				&armcompute.GalleryImageVersion{}, &armcompute.CommunityGalleryImage{}, &armcompute.CommunityGalleryImageVersion{},
			},
			newer: []string{
				"state", "tenantid", "displayname", "properties.version",
				// One struct serves several places, and each has only some of its fields.
				"properties.osdiskimage.", "properties.storageprofile.osdiskimage.operatingsystem", "properties.virtualmachineprofile.storageprofile.osdiskimage.",
			},
		},
	} {
		g, inModels := NewWithT(t), []string{}
		for _, model := range c.models {
			fill(reflect.ValueOf(model).Elem(), depth)
			inModels = append(inModels, leavesOf(g, model)...)
		}
		fill(reflect.ValueOf(c.ours).Elem(), depth)
		read := leavesOf(g, c.ours)
		g.Expect(read).NotTo(BeEmpty())
		for _, path := range read {
			isNewer := slices.ContainsFunc(c.newer, func(start string) bool { return strings.HasPrefix(path, start) })
			if !isNewer && !slices.Contains(inModels, path) {
				t.Errorf("%T reads %s, which no model has", c.ours, path)
			}
		}
	}
}

func TestTheFakeWritesOnlyWhatTheModelsHave(t *testing.T) {
	const compute = "/providers/Microsoft.Compute/locations/westus"
	g, fake := NewWithT(t), fakearm.ForTest(t)
	authority, err := os.ReadFile(fake.Options.CAFile)
	g.Expect(err).NotTo(HaveOccurred())
	trusted := x509.NewCertPool()
	g.Expect(trusted.AppendCertsFromPEM(authority)).To(BeTrue())
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	for path, model := range map[string]any{
		"/providers/Microsoft.Storage":                                              &armresources.Provider{},
		"/providers/Microsoft.Compute/skus":                                         &armcompute.ResourceSKUsResult{},
		"/providers/Microsoft.Compute/skus?page=2":                                  &armcompute.ResourceSKUsResult{},
		"/providers/Microsoft.Network/locations/westus/usages":                      &armnetwork.UsagesListResult{},
		"/providers/Microsoft.ContainerService/locations/westus/kubernetesVersions": &armcontainerservice.KubernetesVersionListResult{},
		"/providers/Microsoft.Authorization/permissions":                            &armauthorization.PermissionGetResult{},
		compute + "/usages":                                                         &armcompute.ListUsagesResult{},
		compute + "/communityGalleries/g/images/i":                                  &armcompute.CommunityGalleryImage{},
		compute + "/communityGalleries/g/images/i/versions":                         &armcompute.CommunityGalleryImageVersionList{},
		compute + "/communityGalleries/g/images/i/versions/1.0.0":                   &armcompute.CommunityGalleryImageVersion{},
		compute + "/publishers/p/artifacttypes/vmimage/offers/o/skus/s/versions":    &[]armcompute.VirtualMachineImageResource{},
		compute + "/publishers/p/artifacttypes/vmimage/offers/o/skus/s/versions/1":  &armcompute.VirtualMachineImage{},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fake.Options.Endpoint+"/subscriptions/"+Home+path, nil)
		g.Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Authorization", "Bearer "+fakearm.User)
		response, err := client.Do(request)
		g.Expect(err).NotTo(HaveOccurred())
		text, err := io.ReadAll(response.Body)
		g.Expect(errors.Join(err, response.Body.Close())).To(Succeed())
		// Azure spells this one with a capital, although its model does not.
		text = bytes.ReplaceAll(text, []byte(`"Name"`), []byte(`"name"`))
		g.Expect(json.Unmarshal(text, model)).To(Succeed(), path)
		g.Expect(leavesOf(g, model)).To(And(Not(BeEmpty()), ContainElements(leavesOf(g, json.RawMessage(text)))), path)
	}
}
