package armid_test

import (
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/testkit/seeded"
)

const (
	guid         = "0a0a0a0a-1111-4111-8111-0a0a0a0a0a0a"
	subscription = "/subscriptions/" + guid
	group        = subscription + "/resourceGroups/g"
	resource     = group + "/providers/A.B/t/n"
)

var legalIDs = map[string]armid.ID{
	subscription: {Subscription: guid, Type: armid.Subscription, Name: guid},
	group:        {Subscription: guid, Group: "g", Type: armid.ResourceGroup, Name: "g"},
	resource:     {Subscription: guid, Group: "g", Type: "A.B/t", Name: "n"},

	strings.ToUpper(resource):                         {Subscription: strings.ToUpper(guid), Group: "G", Type: "A.B/T", Name: "N"},
	subscription + "/resourcegroups/Prüfung_(東京).1":   {Subscription: guid, Group: "Prüfung_(東京).1", Type: armid.ResourceGroup, Name: "Prüfung_(東京).1"},
	subscription + "/resourceGroups/providers":        {Subscription: guid, Group: "providers", Type: armid.ResourceGroup, Name: "providers"},
	subscription + "/providers/A.B/t/n":               {Subscription: guid, Type: "A.B/t", Name: "n"},
	"/providers/A.B/t/n":                              {Type: "A.B/t", Name: "n"},
	resource + "/subscriptions/s":                     {Subscription: guid, Group: "g", Type: "A.B/t/subscriptions", Name: "s"},
	resource + "/consumerGroups/$Default":             {Subscription: guid, Group: "g", Type: "A.B/t/consumerGroups", Name: "$Default"},
	resource + "/providers/C.D/alerts/disk is full":   {Subscription: guid, Group: "g", Type: "C.D/alerts", Name: "disk is full", Extension: true},
	group + "/providers/A.B/t/providers/c/subnet-one": {Subscription: guid, Group: "g", Type: "A.B/t/c", Name: "subnet-one"},
}

var illegalIDs = map[string]string{
	"":                    "it is empty",
	"/":                   "it ends with a slash",
	"disks":               `it does not start with "/subscriptions/"`,
	resource[1:]:          `it does not start with "/subscriptions/"`,
	"azure://" + resource: `it does not start with "/subscriptions/"`,
	" " + resource:        "it starts or ends with a space or a line break",
	resource + "\n":       "it starts or ends with a space or a line break",
	resource + "/":        "it ends with a slash",
	"/" + resource:        "it has a doubled slash",
	resource + "\xff":     "it is not valid UTF-8",

	"/subscriptions//": "the subscription is empty",
	"/subscriptions//resourceGroups/g/providers/A.B/t/n": "the subscription is empty",
	"/subscriptions/Production":                          `the subscription "Production" is not a GUID`,
	"/ſubscriptions/" + guid:                             `it has "ſubscriptions" where "subscriptions" belongs`,
	"/CommunityGalleries/a/Images/b":                     `it has "CommunityGalleries" where "subscriptions" belongs`,

	subscription + "/resourceGroups//providers/A.B/t/n":            "the resource group is empty",
	subscription + "/resourceGroup/g/providers/A.B/t/n":            `it has "resourceGroup" where "resourceGroups" belongs`,
	subscription + "/resourceGroups/g.":                            `the resource group "g." ends with a dot`,
	subscription + "/resourceGroups/${RG}":                         `the resource group "${RG}" contains '$'`,
	subscription + "/resourceGroups/" + strings.Repeat("ü", 91):    `the resource group "` + strings.Repeat("ü", 91) + `" has 91 characters, not 1 to 90`,
	subscription + "/providers/Microsoft.Resources" + subscription: `"subscriptions" stands inside the resource's path, as if two IDs were joined`,
	resource + resource:               `"subscriptions" stands inside the resource's path, as if two IDs were joined`,
	group + "/A.B/t/n":                `it has "A.B" where "providers" belongs`,
	group + "/providers/t/n":          `"t" is not a provider such as Microsoft.Compute`,
	group + "/providers/A.B":          `no resource type and name follow "A.B"`,
	group + "/providers/A.B/t":        `no name follows "t"`,
	resource + "/subnets":             `no name follows "subnets"`,
	resource + "/../n":                `it has ".." where a resource type belongs`,
	group + "/providers/A.B/t/..":     `the name ".." is a relative path`,
	group + "/providers/A.B/t/${VAR}": `the name "${VAR}" is an unfilled variable`,
	group + "/providers/A.B/t/<id>":   `the name "<id>" is an unfilled variable`,
	group + "/providers/A.B/t/ n":     `the name " n" starts or ends with a space`,
	group + "/providers/A.B/t/a\x1bb": `the name "a\x1bb" contains a control character`,
	resource + "?api-version=1":       `the name "n?api-version=1" contains one of ? # % \`,
	resource + strings.Repeat("n", armid.MaxLength+1-len(resource)): "it has 4097 bytes, and the limit is 4096",
}

func TestParseAcceptsLegalSpellings(t *testing.T) {
	for text, want := range legalIDs {
		g := NewWithT(t)
		id, err := armid.Parse(text)
		g.Expect(err).NotTo(HaveOccurred(), text)
		g.Expect(id.String()).To(Equal(text))
		g.Expect(armid.ID{
			Subscription: id.Subscription, Group: id.Group, Type: id.Type, Name: id.Name, Extension: id.Extension,
		}).To(Equal(want), text)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range illegalIDs {
		_, err := armid.Parse(text)
		NewWithT(t).Expect(err).To(MatchError(want), text)
	}
}

func drawID(t *rapid.T) string {
	return "/subscriptions/" + rapid.StringMatching(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`).Draw(t, "subscription") +
		"/resourceGroups/" + rapid.StringMatching(`[a-zéжλ東0-9_().-]{0,40}[a-zéж0-9_()-]`).Draw(t, "group") +
		"/providers/Microsoft." + rapid.StringMatching(`[A-Z][a-z]{2,7}`).Draw(t, "provider") +
		rapid.StringMatching(`(/[a-z]{2,8}/[a-zA-Z0-9][a-zA-Z0-9_.-]{0,20}){1,4}`).Draw(t, "pairs")
}

func TestLetterCaseNeverMatters(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		g, text := NewWithT(t), drawID(t)
		written, err := armid.Parse(text)
		g.Expect(err).NotTo(HaveOccurred())
		upper, err := armid.Parse(strings.ToUpper(text))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(upper.Equal(written)).To(BeTrue())
		g.Expect(upper.Type.Is(written.Type)).To(BeTrue())
	})
}

func TestLosingAnySegmentIsNoticed(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		segments := strings.Split(drawID(t), "/")
		segments[rapid.IntRange(1, len(segments)-1).Draw(t, "segment")] = ""
		damaged := strings.Join(segments, "/")
		for _, text := range []string{damaged, armid.TidySlashes(damaged)} {
			_, err := armid.Parse(text)
			NewWithT(t).Expect(err).To(HaveOccurred(), text)
		}
	})
}

func TestTidySlashesUndoesAnExtraSlash(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := drawID(t)
		segments := strings.Split(text, "/")
		segments[rapid.IntRange(0, len(segments)-1).Draw(t, "segment")] += "/"
		_, err := armid.Parse(strings.Join(segments, "/"))
		g := NewWithT(t)
		g.Expect(err).To(HaveOccurred())
		g.Expect(armid.TidySlashes(strings.Join(segments, "/"))).To(Equal(text))
	})
}

// FuzzParse checks that whatever this parser accepts, the Azure SDK reads as the same resource.
func FuzzParse(f *testing.F) {
	for text := range legalIDs {
		f.Add(text)
	}
	for text := range illegalIDs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ours, err := armid.Parse(text)
		if err != nil {
			return
		}
		g := NewWithT(t)
		theirs, err := arm.ParseResourceID(text)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(theirs.Name).To(Equal(ours.Name))
		g.Expect(theirs.ResourceGroupName).To(Equal(ours.Group))
		g.Expect(theirs.SubscriptionID).To(Equal(ours.Subscription))
		g.Expect(strings.ToLower(theirs.ResourceType.String())).To(Equal(strings.ToLower(string(ours.Type))))
	})
}
