package rule

import (
	"fmt"
	"slices"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/graph"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/lower/aks"
	"github.com/capz-armguard/armguard/internal/lower/body"
)

// AKS returns the AKS clusters and pools to check. At admission these include the rest of the cluster, since the
// object that completes a conflict is the only one that can still be refused.
func (p *Pass) AKS() aks.View {
	return memo.Get(&p.Memo, "AKS", func() aks.View {
		if p.IsAlone() {
			return aks.Of(p.Node).Widened()
		}
		return aks.Of(p.Node)
	})
}

// IsAlone reports whether no other object is checked with this one, as at admission.
func (p *Pass) IsAlone() bool { return p.Graph.IsLive && !p.Auditing }

// IsCheckedByAPIServer is true for an ASO object that stands alone in a cluster.
func (p *Pass) IsCheckedByAPIServer(r *graph.Resource) bool {
	return r.Holder == nil && p.Graph.IsAdmitted
}

// Sent returns the ASO objects whose specs are to be checked here.
func (p *Pass) Sent() []*graph.Resource {
	if p.IsCopy() {
		return nil
	}
	return p.Resources()
}

// Follows reports whether a conflict between two ASO objects is to be reported on the first: the later by name, or at
// admission the one that arrives.
func (p *Pass) Follows(r, other *graph.Resource) bool {
	if r.Name == other.Name {
		return false
	}
	return other.Name < r.Name || p.IsAlone() && other.Home() != p.Object
}

// At reports a value of a resource's body. The value may be written in another object, which then gets the finding when
// it is checked itself.
func (p *Pass) At(value body.Placed, format string, args ...any) *Finding {
	field := value.Where()
	finding := p.Report(field.Path, field.Identity(), format, args...)
	finding.written = field
	if resource := field.Document.Resource; resource != nil {
		finding.Resource = object.KeyOf(resource)
		// What an API version allows may have changed in one that armguard does not know.
		finding.WarnIf(resource.BuiltInSchema() == nil)
	}
	return finding
}

// Given adds a value that the finding rests on, unless its place is not known.
func (f *Finding) Given(value body.Placed, note string) *Finding {
	if field := value.Where(); field.Object != nil {
		f.Related = append(f.Related, Related{Object: field.Object, Path: field.Path, Note: note, MayChange: true})
	}
	return f
}

// IsInPatch reports whether the finding is about a value inside a patch, and its Path that of the whole patch.
func (f *Finding) IsInPatch() bool { return f.written.IsFromPatch() }

// Keyed sets the Value, for a field whose own does not tell findings apart.
func (f *Finding) Keyed(value string) *Finding {
	f.Value = value
	return f
}

// placed returns the findings that belong to the object, of those that rules have made with At.
func (p *Pass) placed(findings []*Finding) []*Finding {
	return slices.DeleteFunc(findings, func(f *Finding) bool {
		if f.written.Object == nil || f.written.Object == p.Object {
			return false
		}
		return !p.IsAlone() || !p.adopt(f)
	})
}

// adopt moves a finding on a stored object to the one that arrives, if that has a part in it.
func (p *Pass) adopt(f *Finding) bool {
	written := f.written
	i := slices.IndexFunc(f.Related, func(r Related) bool { return r.Object == p.Object })
	switch {
	case i >= 0:
		f.Path = f.Related[i].Path
		f.Related = slices.Delete(f.Related, i, i+1)
	case written.Document.Home == p.Object && f.Severity == Error:
		// The value was admitted in its own object, and controllers make this one from such.
		f.Path = written.Document.Path()
		f.Severity = Warning
	default:
		return false
	}
	f.Problem = fmt.Sprintf("in %s, %s: %s", object.KeyOf(written.Object), written.Path, f.Problem)
	f.Given(written, "written here")
	return true
}
