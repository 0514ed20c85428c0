package capz

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/blang/semver/v4"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file has the image of a machine or a scale set.

// imageReference takes the first source that is written, in CAPZ's order.
func (m *machineBuilder) imageReference() doc.Value {
	written := optional(m.builder, &m.spec.Image, func(image *infrav1.Image) any {
		id := m.field(&image.ID)
		return firstSet(
			ifSet(id, reference(id)),
			optional(m.builder, &image.Marketplace, func(i *infrav1.AzureMarketplaceImage) any {
				return mapping{"publisher": m.field(&i.Publisher), "offer": m.field(&i.Offer), "sku": m.field(&i.SKU), "version": m.field(&i.Version)}
			}),
			optional(m.builder, &image.SharedGallery, func(i *infrav1.AzureSharedGalleryImage) any {
				return galleryImage(m.at(i), m.field(&i.SubscriptionID), m.field(&i.ResourceGroup), m.field(&i.Gallery), m.field(&i.Name), m.field(&i.Version))
			}),
			optional(m.builder, &image.ComputeGallery, func(i *infrav1.AzureComputeGalleryImage) any {
				subscription, group := m.field(&i.SubscriptionID), m.field(&i.ResourceGroup)
				gallery, name, version := m.field(&i.Gallery), m.field(&i.Name), m.field(&i.Version)
				return either(and(isSet(subscription), isSet(group)),
					m.at(i).Derive(galleryImage(m.at(i), subscription, group, gallery, name, version)),
					m.at(i).Derive(communityImage(m.at(i), gallery, name, version)))
			}),
		)
	})
	if m.spec.Image != nil {
		return written
	}
	return firstSet(written, m.defaultImage())
}

// galleryImage takes the subscription, the group, the gallery, the name and the version.
func galleryImage(at doc.Value, parts ...doc.Value) mapping {
	return reference(format(at, armid.Format("%s", "%s", armid.GalleryImageVersion, "%s", "%s", "%s"), parts...))
}

func communityImage(at, gallery, name, version doc.Value) mapping {
	return mapping{"communityGalleryImageId": format(at, "/CommunityGalleries/%s/Images/%s/Versions/%s", gallery, name, version)}
}

// imagePlan names the terms that an image comes with.
func (m *machineBuilder) imagePlan() doc.Value {
	plan := func(publisher, offer, sku doc.Value) mapping {
		return mapping{"publisher": publisher, "product": offer, "name": sku}
	}
	written := func(p *infrav1.ImagePlan) any { return plan(m.field(&p.Publisher), m.field(&p.Offer), m.field(&p.SKU)) }
	return optional(m.builder, &m.spec.Image, func(image *infrav1.Image) any {
		return firstSet(
			optional(m.builder, &image.SharedGallery, func(i *infrav1.AzureSharedGalleryImage) any {
				publisher, offer, sku := m.field(&i.Publisher), m.field(&i.Offer), m.field(&i.SKU)
				return when(and(isSet(publisher), isSet(offer), isSet(sku)), plan(publisher, offer, sku))
			}),
			optional(m.builder, &image.Marketplace, func(i *infrav1.AzureMarketplaceImage) any {
				return when(m.field(&i.ThirdPartyImage), written(&i.ImagePlan))
			}),
			optional(m.builder, &image.ComputeGallery, func(i *infrav1.AzureComputeGalleryImage) any { return optional(m.builder, &i.Plan, written) }),
		)
	})
}

// defaultImage is Cluster API's reference image for the version of Kubernetes, so it is at that version.
func (m *machineBuilder) defaultImage() doc.Value {
	at, isWindows := m.version, m.isWindows()
	version, err := semver.ParseTolerant(textOf(at))
	if err != nil {
		return at.Derive(doc.WrongType)
	}
	offer, sku, built := "capi", "ubuntu-2204-gen1", marketplaceBuilds[version.String()].linux
	name := at.Derive(facts.ReferenceLinuxImage)
	if holds(isWindows) {
		offer, sku, built = "capi-windows", "windows-2019-containerd-gen1", marketplaceBuilds[version.String()].windows
		name = m.windowsImageName()
	}
	image := communityImage(at, at.Derive(facts.ReferenceGallery), name, at.Derive(version.String()))
	if built != "" {
		image = mapping{"publisher": "cncf-upstream", "offer": offer, "sku": sku, "version": fmt.Sprintf("%d%d.%d.%s", version.Major, version.Minor, version.Patch, built)}
	}
	return given(at.Derive(image), isWindows)
}

var windowsVersions = regexp.MustCompile(`^windows-(\d{4})$`)

func (m *machineBuilder) windowsImageName() doc.Value {
	year := windowsVersions.FindStringSubmatch(cmp.Or(textOf(m.windowsVersion), "windows-2022"))
	if year == nil {
		return m.windowsVersion.Derive(doc.WrongType)
	}
	return m.windowsVersion.Derive("capi-win-" + year[1] + "-containerd")
}

// marketplaceBuilds has the dates of the reference images that are older than their gallery.
var marketplaceBuilds = map[string]struct{ linux, windows string }{
	"1.27.14": {linux: "20240517", windows: "20240515"},
	"1.27.15": {linux: "20240612"},
	"1.27.16": {linux: "20240717"},
	"1.28.1":  {linux: "20230829", windows: "20230830"},
	"1.28.2":  {linux: "20230918", windows: "20230918"},
	"1.28.3":  {linux: "20231023", windows: "20231023"},
	"1.28.4":  {linux: "20231130", windows: "20231122"},
	"1.28.5":  {linux: "20240102", windows: "20240102"},
	"1.28.6":  {linux: "20240201", windows: "20240201"},
	"1.28.7":  {linux: "20240223", windows: "20240223"},
	"1.28.8":  {linux: "20240327", windows: "20240327"},
	"1.28.9":  {linux: "20240418", windows: "20240418"},
	"1.28.10": {linux: "20240517", windows: "20240515"},
	"1.28.11": {linux: "20240612", windows: "20240612"},
	"1.28.12": {linux: "20240717", windows: "20240717"},
	"1.29.1":  {linux: "20240206", windows: "20240201"},
	"1.29.2":  {linux: "20240223", windows: "20240223"},
	"1.29.3":  {linux: "20240327", windows: "20240327"},
	"1.29.4":  {linux: "20240418", windows: "20240418"},
	"1.29.5":  {linux: "20240517", windows: "20240515"},
	"1.29.6":  {linux: "20240612", windows: "20240612"},
	"1.29.7":  {linux: "20240717", windows: "20240717"},
	"1.30.0":  {linux: "20240506", windows: "20240418"},
	"1.30.1":  {linux: "20240517", windows: "20240515"},
	"1.30.2":  {linux: "20240612", windows: "20240612"},
	"1.30.3":  {linux: "20240717", windows: "20240717"},
}
