package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Image is the properties of an image, or of one of its versions, in the Marketplace or in a gallery. Each has only some.
type Image struct {
	Generation   string         `json:"hyperVGeneration,omitempty"`
	Architecture string         `json:"architecture,omitempty"`
	Features     Capabilities   `json:"features,omitempty"`
	OSType       string         `json:"osType,omitempty"`
	Plan         *Plan          `json:"plan,omitempty"`
	PurchasePlan *Plan          `json:"purchasePlan,omitempty"`
	OSDisk       imageDisk      `json:"osDiskImage,omitzero"`
	Storage      storageProfile `json:"storageProfile,omitzero"`
	Deprecation  struct {
		State string `json:"imageState,omitempty"`
	} `json:"imageDeprecationStatus,omitzero"`
	Publishing struct {
		Regions []Named `json:"targetRegions,omitempty"`
	} `json:"publishingProfile,omitzero"`
}

// storageProfile is that of a gallery's version, which has a disk, or of a machine, which has an image.
type storageProfile struct {
	OSDisk imageDisk `json:"osDiskImage,omitzero"`
	Image  struct {
		ID          string `json:"id,omitempty"`
		CommunityID string `json:"communityGalleryImageId,omitempty"`
		SKU         string `json:"sku,omitempty"`
		Version     string `json:"version,omitempty"`
	} `json:"imageReference,omitzero"`
}

type imageDisk struct {
	OS string `json:"operatingSystem,omitempty"`
	// A community gallery has another name for the size.
	SizeGB          int64 `json:"sizeInGB,omitempty"`
	CommunitySizeGB int64 `json:"diskSizeGB,omitempty"`
}

func (i *Image) trim() {
	i.Features = i.Features.only(DiskControllers)
	sortNamed(i.Publishing.Regions)
}

// DiskGB is the size of the OS disk, or 0 if Azure does not say.
func (i *Image) DiskGB() int64 {
	return max(i.OSDisk.SizeGB, i.Storage.OSDisk.SizeGB, i.Storage.OSDisk.CommunitySizeGB)
}

// OS is Linux, Windows or empty.
func (i *Image) OS() string { return cmp.Or(i.OSType, i.OSDisk.OS) }

// Terms is the plan that comes with the image, or nil.
func (i *Image) Terms() *Plan {
	if plan := cmp.Or(i.Plan, i.PurchasePlan); plan != nil && plan.Name != "" {
		return plan
	}
	return nil
}

// Plan names the terms of an image.
type Plan struct {
	Publisher string `json:"publisher"`
	Product   string `json:"product"`
	Name      string `json:"name"`
}

var errNoName = &Problem{Reason: IDNotKnown, Text: "a part of the name is empty, or is more than one segment of a path"}

// askNamed is ask for a path with some names in it that people have written.
func askNamed[T any](f Facts, q *Question, names ...string) Fact[T] {
	if slices.ContainsFunc(names, func(name string) bool { return strings.Trim(name, ".") == "" || strings.ContainsAny(name, `/\`) }) {
		return Fact[T]{Problem: errNoName}
	}
	return ask[T](f, q)
}

func isLatest(version string) bool { return strings.EqualFold(version, "latest") }

// MarketplaceImage asks for one version of an image in a region. That may be "latest".
func (f Facts) MarketplaceImage(subscription, location, publisher, offer, sku, version string) Fact[Resource] {
	versions := inRegion(subscription, Compute, location, "publishers", publisher, "artifacttypes/vmimage/offers", offer, "skus", sku, "versions")
	if isLatest(version) {
		newest := askNamed[newestVersion](f, &Question{Path: versions, Version: computeVersion, Lifetime: Catalogue}, publisher, offer, sku)
		if newest.Problem != nil || len(*newest.Value) == 0 {
			return Fact[Resource]{Problem: cmp.Or(newest.Problem, errNotListed), Outdated: newest.Outdated}
		}
		version = (*newest.Value)[0].Name
	}
	return askNamed[Resource](f, &Question{Path: versions + "/" + version, Version: computeVersion}, publisher, offer, sku, version)
}

// newestVersion is a list of versions, of which only one is kept.
type newestVersion []Named

func (v *newestVersion) trim() {
	numbers := func(version string) (parts []int64) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.ParseInt(part, 10, 64) // What is no number comes first.
			parts = append(parts, n)
		}
		return parts
	}
	if len(*v) > 0 {
		*v = newestVersion{slices.MaxFunc(*v, func(a, b Named) int { return slices.Compare(numbers(a.Name), numbers(b.Name)) })}
	}
}

// The community gallery of the images that CAPZ uses by default, and the one for Linux.
const (
	ReferenceGallery    = "ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019"
	ReferenceLinuxImage = "capi-ubun2-2404"
)

// CommunityImage is an image in a community gallery, in one region.
type CommunityImage struct {
	Subscription, Location, Gallery, Name string
}

func (c CommunityImage) question(below ...string) *Question {
	segments := append([]string{"communityGalleries", c.Gallery, "images", c.Name}, below...)
	return &Question{Path: inRegion(c.Subscription, Compute, c.Location, segments...), Version: "2023-07-03"}
}

// CommunityImage asks for what all versions of one have in common.
func (f Facts) CommunityImage(image CommunityImage) Fact[Resource] {
	return askNamed[Resource](f, image.question(), image.Gallery, image.Name)
}

// CommunityVersion asks for one version, which may be "latest". A snapshot that lacks it may still have the list.
func (f Facts) CommunityVersion(image CommunityImage, version string) Fact[Resource] {
	own := askNamed[Resource](f, image.question("versions", version), image.Gallery, image.Name, version)
	if !own.Problem.Has(NotAsked) || isLatest(version) {
		return own
	}
	switch all := f.CommunityVersions(image); {
	case all.Problem != nil:
		return own
	case all.Value.Find(version) == nil:
		return Fact[Resource]{Problem: errNotListed, Outdated: all.Outdated}
	default:
		return Fact[Resource]{Value: &Resource{}, Outdated: all.Outdated}
	}
}

// CommunityVersions lists those that the region has.
func (f Facts) CommunityVersions(image CommunityImage) Fact[List[*Named]] {
	q := image.question("versions")
	q.Lifetime = Catalogue
	return askNamed[List[*Named]](f, q, image.Gallery, image.Name)
}

// Agreement is the state of a plan's terms in one subscription.
type Agreement struct {
	Properties struct {
		Accepted *bool `json:"accepted,omitempty"`
	} `json:"properties"`
}

// Agreement asks whether the terms of a plan are accepted.
func (f Facts) Agreement(subscription string, plan Plan) Fact[Agreement] {
	path := under(ScopeOf(subscription), "Microsoft.MarketplaceOrdering",
		"offerTypes/virtualMachine/publishers", plan.Publisher, "offers", plan.Product, "plans", plan.Name, "agreements/current")
	return askNamed[Agreement](f, &Question{Path: path, Version: "2015-06-01"}, plan.Publisher, plan.Product, plan.Name)
}
