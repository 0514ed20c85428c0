package subscription

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// image is the one that some machines start from.
type image struct {
	// at is the field that picks it, which for CAPZ's default is the version of Kubernetes.
	at   doc.Value
	name string
	// A gallery keeps what all versions share in a definition. In the Marketplace both are the same.
	definition, version facts.Fact[facts.Resource]
	isOfMarketplace     bool
	// isDependency is set for one with an ID, whose lack azure-not-found reports.
	isDependency bool
	// remedy is for one that is missing.
	remedy string
}

// imageOf returns nil if there is none, or if it is not known.
func imageOf(p *rule.Pass, m *machines) *image {
	if m.isOfAKS() || m.region() == "" {
		return nil
	}
	return memo.Get(&p.Memo, m, func() *image {
		reference := m.settings.Get("storageProfile", "imageReference")
		publisher, offer, sku, version := textAt(reference, "publisher"), textAt(reference, "offer"), textAt(reference, "sku"), textAt(reference, "version")
		switch community, id := textAt(reference, "communityGalleryImageId"), textAt(reference, "id"); {
		case community.IsSet():
			return communityImage(m, community)
		case id.IsSet():
			return ownImage(m, id)
		case !publisher.IsSet() || !offer.IsSet() || !sku.IsSet() || !version.IsSet():
			return nil
		}
		found := m.Azure.MarketplaceImage(m.Subscription, m.region(), publisher.Text, offer.Text, sku.Text, version.Text)
		return &image{
			at: reference, name: strings.Join([]string{publisher.Text, offer.Text, sku.Text, version.Text}, ":"), definition: found, version: found, isOfMarketplace: true,
			remedy: fmt.Sprintf("pick one from `az vm image list --all --location %s --publisher %s`", m.region(), printable.ShellWord(publisher.Text)),
		}
	})
}

func communityImage(m *machines, id doc.Text) *image {
	// The ID is /CommunityGalleries/G/Images/I, perhaps with /Versions/V.
	const gallery, name, version = 2, 4, 6
	segments := append(strings.Split(id.Text, "/"), "Versions", "latest")
	if len(segments) <= version {
		return nil
	}
	named := facts.CommunityImage{Subscription: m.Subscription, Location: m.region(), Gallery: segments[gallery], Name: segments[name]}
	return &image{
		at: id.Value, name: named.Name + " " + segments[version], definition: m.Azure.CommunityImage(named), version: m.Azure.CommunityVersion(named, segments[version]),
		remedy: fmt.Sprintf("use a version from `az sig image-version list-community --location %s --public-gallery-name %s --gallery-image-definition %s`, or another image",
			m.region(), printable.ShellWord(named.Gallery), printable.ShellWord(named.Name)),
	}
}

func ownImage(m *machines, written doc.Text) *image {
	id, err := armid.Parse(written.Text)
	if err != nil || !id.Type.In([]armid.Type{armid.Image, armid.GalleryImage, armid.GalleryImageVersion}) {
		return nil
	}
	azure := facts.Facts{Source: m.Azure.Source, By: m.Node.ReaderCredential(m.Node.Object, m.ASO, id.Subscription)}
	found := &image{at: written.Value, name: id.Name, version: azure.Resource(id), isDependency: true}
	found.definition = found.version
	if definition, err := armid.Parse(armid.Above(written.Text)); err == nil && id.Type.Is(armid.GalleryImageVersion) {
		found.name, found.definition = definition.Name+" "+id.Name, azure.Resource(definition)
	}
	return found
}

func (i *image) outdated() []time.Time { return []time.Time{i.definition.Outdated, i.version.Outdated} }

func checkImage(p *rule.Pass, m *machines) {
	i := imageOf(p, m)
	if i == nil {
		return
	}
	report := func(at doc.Valued, what, format string, args ...any) *rule.Finding {
		return p.At(at, format, args...).Keyed(fmt.Sprint(i.name, " ", m.region(), " ", what)).RestingOn(m.location).AsOf(i.outdated()...)
	}
	// Those that run keep running, whatever becomes of their image.
	runs := func() bool { return m.runsImage(i) || m.MayExistUnseen() }
	switch problem := cmp.Or(i.definition.Problem, i.version.Problem); {
	case i.isDependency && i.version.Problem != nil:
	case i.definition.IsMissing() || i.version.IsMissing():
		report(i.at, "missing", "the image %.300q is not available in %q", i.name, m.region()).Fix("%s", i.remedy).WarnIf(runs())
		return
	case problem != nil:
		p.UnansweredOnce(m.Request, i.at, problem, fmt.Sprintf("the image %.300q in %s was", i.name, m.region()))
	}
	if i.version.Problem == nil {
		version := &i.version.Value.Properties.Image
		regions := facts.Names(version.Publishing.Regions)
		if len(regions) > 0 && !slices.ContainsFunc(regions, func(name string) bool { return facts.Plain(name) == m.region() }) {
			report(i.at, "replica", "the image %.300q has no replica in %q", i.name, m.region()).Fix("add the region to the version's target regions").WarnIf(runs())
		}
		if state := version.Deprecation.State; state == "Deprecated" {
			report(i.at, state, "the image %.300q is deprecated", i.name).Fix("%s", i.remedy).WarnIf(runs())
		} else if state == "ScheduledForDeprecation" {
			report(i.at, state, "the image %.300q is scheduled for deprecation", i.name).Fix("move to a newer one before that").Warn()
		}
		if disk := numberAt(m.settings, "storageProfile", "osDisk", "diskSizeGB"); disk.IsSet() && disk.Int > 0 && disk.Int < version.DiskGB() {
			report(disk, "disk", "the OS disk has %d GB, but the image %.300q has %d", disk.Int, i.name, version.DiskGB()).Fix("make it at least as large").RestingOn(i.at)
		}
	}
	if i.definition.Problem == nil {
		checkFit(m, i, report)
	}
}

// runsImage reports whether Azure has the machines with this very image.
func (m *machines) runsImage(i *image) bool {
	existing := m.Existing()
	if existing.Problem != nil {
		return false
	}
	found, reference := existing.Value.Properties, m.settings.Get("storageProfile", "imageReference")
	running := cmp.Or(found.Model.Storage.Image, found.Storage.Image)
	if i.isOfMarketplace {
		return textAt(reference, "sku").Is(running.SKU) && textAt(reference, "version").Is(running.Version)
	}
	return textAt(reference, "communityGalleryImageId").Is(running.CommunityID) && running.CommunityID != "" || textAt(reference, "id").Is(running.ID) && running.ID != ""
}

// checkFit is about what all versions of an image have in common.
func checkFit(m *machines, i *image, report func(at doc.Valued, what, format string, args ...any) *rule.Finding) {
	definition := &i.definition.Value.Properties.Image
	if written := textAt(m.settings, "storageProfile", "osDisk", "osType"); definition.OS() != "" && written.IsOther(definition.OS()) {
		report(written, "OS", "the image %.300q has %.20s", i.name, definition.OS()).Fix("use that for the OS disk, or another image").RestingOn(i.at)
	}
	if security := textAt(m.settings, "securityProfile", "securityType"); definition.Generation == "V1" && security.Is("TrustedLaunch", "ConfidentialVM") {
		report(security, "security", "%s needs an image of generation 2, but %.300q is of generation 1", security.Text, i.name).Fix("name such an image").RestingOn(i.at)
	}
	size := m.offered()
	if size.Value == nil {
		return
	}
	misfit := func(what string, ofImage, ofSize []string) {
		if len(ofImage) > 0 && len(ofSize) > 0 && !slices.ContainsFunc(ofImage, func(word string) bool {
			return slices.ContainsFunc(ofSize, func(other string) bool { return strings.EqualFold(word, other) })
		}) {
			report(i.at, what+" "+size.Value.Name, "the image %.300q has the %s %.40s, but the size %q takes only %.40s", i.name, what, strings.Join(ofImage, " or "), size.Value.Name, strings.Join(ofSize, " or ")).
				Fix("name an image that fits, or use another size").See(m.size, "the size").AsOf(size.Outdated)
		}
	}
	takes := size.Value.Capabilities.Words
	misfit("generation", strings.Fields(definition.Generation), takes(facts.Generations))
	misfit("architecture", strings.Fields(definition.Architecture), takes(facts.Architecture))
	controllers := definition.Features.Words(facts.DiskControllers)
	if len(controllers) == 0 && definition.Generation != "" {
		controllers = []string{"SCSI"} // An image says so if it has a driver for NVMe.
	}
	misfit("disk controller", controllers, takes(facts.DiskControllers))
}

func checkTerms(p *rule.Pass, m *machines) {
	i := imageOf(p, m)
	if i == nil || i.definition.Problem != nil {
		return
	}
	written, wanted := m.Body().Get("plan"), i.definition.Value.Properties.Terms()
	name, product, publisher := textAt(written, "name"), textAt(written, "product"), textAt(written, "publisher")
	report := func(what, format string, args ...any) *rule.Finding {
		return p.At(i.at, format, args...).Keyed(i.name + " " + what).AsOf(i.definition.Outdated)
	}
	switch {
	case wanted == nil && i.isOfMarketplace && name.IsSet():
		report("surplus", "the image %.300q has no plan, but one is sent", i.name).Fix("%s", m.howToSendPlan(i, "leave out")).RestingOn(written)
		return
	case wanted == nil:
		return
	case written.IsAbsent():
		report("lacking", "the image %.300q has the plan %.100q, but none is sent", i.name, wanted.Name).Fix("%s", m.howToSendPlan(i, "set")).RestingOn(written)
	case name.IsOther(wanted.Name) || product.IsOther(wanted.Product) || publisher.IsOther(wanted.Publisher):
		report("other", "the image %.300q has another plan than is sent", i.name).
			Fix("name the publisher %.100q, the offer %.100q and the SKU %.100q", wanted.Publisher, wanted.Product, wanted.Name).RestingOn(written)
	}
	switch terms := m.Azure.Agreement(m.Subscription, *wanted); {
	case terms.Problem != nil:
		p.UnansweredOnce(m.Request, i.at, terms.Problem, fmt.Sprintf("the terms of the plan %.100q were", wanted.Name))
	case terms.Value.Properties.Accepted != nil && !*terms.Value.Properties.Accepted:
		report("terms "+m.Subscription, "the subscription has not accepted the terms of the image %.300q", i.name).AsOf(terms.Outdated).
			Fix("read them, and accept them with `az vm image terms accept --publisher %s --offer %s --plan %s --subscription %s`",
				printable.ShellWord(wanted.Publisher), printable.ShellWord(wanted.Product), printable.ShellWord(wanted.Name), m.Subscription)
	}
}

// howToSendPlan puts a verb before the field that does so.
func (m *machines) howToSendPlan(i *image, verb string) string {
	switch {
	case m.ASO != nil:
		return verb + " spec.plan"
	case i.isOfMarketplace:
		return verb + " thirdPartyImage: true"
	}
	return verb + " the image's plan"
}
