package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/change"
	"github.com/capz-armguard/armguard/internal/arm/roles"
	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/defaults"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/lower/request"
)

// Access is a right that is granted or taken away.
type Access struct {
	IsGranted bool
	Grant
	Object    *Object
	Condition string
}

// Grant is a role, some actions of a custom role, or the right to sign in as an identity.
type Grant struct {
	// Principal is an object ID, or says who is meant. Role is a name, or the GUID of a role that has no known name.
	Principal, Role, Scope string
}

// grants returns what a resource gives, which for most is nothing.
func (r *resource) grants() []Grant {
	if r.Build == nil {
		return nil
	}
	switch {
	case r.Type.Is(armid.RoleAssignment):
		return []Grant{{Principal: r.principal(), Role: r.role(), Scope: r.scope()}}
	case r.Type.Is(armid.FederatedCredential):
		properties := r.Body().Get("properties")
		principal := fmt.Sprintf("%s of %s", textOf(properties.Get("subject"), "the subject"), textOf(properties.Get("issuer"), "the issuer"))
		return []Grant{{Principal: principal, Role: "sign-in", Scope: armid.Above(r.id)}}
	case r.Type.Is(armid.RoleDefinition):
		return r.permissions()
	}
	return nil
}

// scope is what an extension resource is attached to.
func (r *resource) scope() string { return r.id[:max(0, strings.LastIndex(r.id, "/providers/"))] }

// textOf returns a text, or says where it comes from.
func textOf(value doc.Value, noun string) string {
	if text, isText := value.Raw().(string); isText {
		return text
	}
	if from := value.Written(); from.Get("key").IsSet() && from.Get("name").IsSet() {
		return fmt.Sprintf("%s in %v of the ConfigMap %v", noun, from.Get("key").Raw(), from.Get("name").Raw())
	}
	return noun + " that is not known"
}

func (r *resource) principal() string {
	if r.Use == request.RoleAssignment {
		holder := r.definedIn.anchor().id
		return "the identity of " + path.Base(path.Dir(holder)) + "/" + path.Base(holder)
	}
	return textOf(r.Body().Get("properties", "principalId"), "the ID")
}

// role is the name of the one that an assignment gives. A custom role has that of its RoleDefinition, if the revision has one.
func (r *resource) role() string {
	definition := r.Body().Get("properties", "roleDefinitionId")
	id, _ := definition.Raw().(string)
	if r.ASO == nil {
		return r.definedIn.revision.roleName(cmp.Or(id, defaults.ContributorRole))
	}
	written, _ := r.ASO.Spec[aso.RoleDefinitionField].(map[string]any)
	ref := object.ReadReference(written)
	wellKnown, _ := written["wellKnownName"].(string)
	switch target := r.ASO.Target(ref); {
	case target != nil:
		name, _ := target.Spec["roleName"].(string)
		return cmp.Or(name, "the RoleDefinition "+ref.Name)
	case id != "" || ref.ARMID != "":
		return r.definedIn.revision.roleName(cmp.Or(id, ref.ARMID))
	}
	return cmp.Or(wellKnown, "the RoleDefinition "+ref.Name)
}

func (r *revision) roleName(definition string) string {
	// A part of a credential, or one in lower case, would no longer be recognised.
	if !armid.IsGUID(path.Base(definition)) && redact.LooksSecret(definition) {
		return Hidden
	}
	custom := memo.Get(&r.answers, "custom roles", func() map[string]string {
		names := map[string]string{}
		for _, o := range r.objects {
			for _, each := range o.Resources() {
				if name, isNamed := each.Spec["roleName"].(string); isNamed && each.Table != nil && each.Table.Type.Is(armid.RoleDefinition) {
					names[strings.ToLower(path.Base(aso.Request(each, request.AsReported).Address()))] = name
				}
			}
		}
		return names
	})
	return cmp.Or(custom[strings.ToLower(path.Base(definition))], roles.Name(definition))
}

// permissions has a grant for each action of a custom role. An exception counts as one of all else, so that losing it shows.
func (r *resource) permissions() (grants []Grant) {
	properties := r.Body().Get("properties")
	holders := "whoever has the role " + textOf(properties.Get("roleName"), "with a name")
	entries, _ := properties.Get("permissions").Raw().([]any)
	for _, entry := range entries {
		for _, lists := range [][2]string{{"actions", "notActions"}, {"dataActions", "notDataActions"}} {
			var except string
			if excluded, _ := fieldpath.New(lists[1]).ValueIn(entry).([]any); len(excluded) > 0 {
				except = fmt.Sprint(" except ", excluded)
			}
			allowed, _ := fieldpath.New(lists[0]).ValueIn(entry).([]any)
			for _, action := range allowed {
				grants = append(grants, Grant{Principal: holders, Role: fmt.Sprint(action) + except, Scope: "the scope of each assignment"})
			}
		}
	}
	return grants
}

// access lists what the changes grant and take away, and gives each assignment the name of its role.
func (c *comparison) access() (all []Access) {
	// A resource may have several changes.
	type exchange struct {
		of *Object
		id string
	}
	seen := sets.New[exchange]()
	for _, change := range c.changes {
		if change.Type.Is(armid.RoleAssignment) && change.resource.Build != nil {
			change.Role = redact.Message(change.resource.role())
		}
		was, is := c.grantsOf(change)
		if key := (exchange{of: change.Object, id: change.ID}); len(was)+len(is) > 0 && !seen.Has(key) {
			seen.Insert(key)
			all = append(all, change.accessTo(was, is, false)...)
			all = append(all, change.accessTo(is, was, true)...)
		}
	}
	return all
}

// grantsOf returns those before and after a change. Machines that come and go share those of their group.
func (c *comparison) grantsOf(change *Change) (was, is []Grant) {
	res := change.resource
	isDefinition := res.Type.Is(armid.RoleDefinition)
	switch {
	case change.isScaling:
	case change.Action == Create && !isDefinition: // Nobody has a new role yet.
		return nil, res.grants()
	case change.Action == Delete && !isDefinition:
		return res.grants(), nil
	case change.Action == Detach && res.Use == request.RoleAssignment && c.deletedWith(res.definedIn) != nil:
		// CAPZ leaves the assignment behind, but its identity is deleted with the machine.
		return res.grants(), nil
	case change.Action == Replace && change.later != nil:
		return res.grants(), change.later.grants()
	case change.Action == Roll && res.Type == armid.VirtualMachine && res.ASO == nil:
		return grantsAmong(res.definedIn.Old.resources()), grantsAmong(res.definedIn.resources())
	case change.Action == Update, change.mayHappenAnyway():
		if is = res.grants(); len(is) > 0 || isDefinition {
			return grantsAmong(c.earlierOf(res)), is
		}
	}
	return nil, nil
}

// earlierOf returns the old revision of a resource that is edited or taken over, if there is one.
func (c *comparison) earlierOf(res *resource) []*resource {
	same := c.old.same(res)
	if i := slices.IndexFunc(same, func(was *resource) bool { return was.definedIn == res.definedIn.Old }); i >= 0 {
		return same[i : i+1]
	}
	return same[:min(len(same), 1)]
}

func grantsAmong(resources []*resource) (all []Grant) {
	for _, res := range resources {
		all = append(all, res.grants()...)
	}
	return all
}

// accessTo returns the grants that others lacks.
func (c *Change) accessTo(grants, others []Grant, isGranted bool) (found []Access) {
	listed := sets.New(others...)
	for _, g := range grants {
		if !listed.Has(g) {
			listed.Insert(g)
			shown := Grant{Principal: redact.Message(g.Principal), Role: redact.Message(g.Role), Scope: redact.ID(c.Object.withoutRandom(g.Scope))}
			found = append(found, Access{IsGranted: isGranted, Grant: shown, Object: c.Object, Condition: c.Condition})
			if isGranted {
				c.addRisks([]change.Risk{change.Access})
			}
		}
	}
	return found
}
