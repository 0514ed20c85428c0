package report

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/capz-armguard/armguard/internal/armid"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/printable"
)

// Inventory is the JSON output of `armguard ids`. Its keys are a contract: add, but never rename or remove.
type Inventory struct {
	Resources []Resource `json:"resources"`
}

// Resource is one Azure resource as one field of one object knows it. It has either an ID or a reason.
type Resource struct {
	ID       string             `json:"id,omitempty"`
	Reason   string             `json:"reason,omitempty"`
	Type     armid.Type         `json:"type"`
	Relation inventory.Relation `json:"relation"`
	Object   Object             `json:"object"`
	Field    string             `json:"field"`

	name string
}

// NewResource ties a resource to its object.
func NewResource(obj object.Object, r inventory.Resource) Resource {
	resource := Resource{ID: r.ID.String(), Type: r.Type, Relation: r.Relation, Object: ObjectOf(obj), Field: r.Path.String(), name: r.ID.Name}
	if r.Err != nil {
		resource.Reason = r.Err.Error()
	}
	return resource
}

func (r Resource) unknown() string {
	return printable.Text(fmt.Sprintf("%s: %s", cmp.Or(string(r.Type), "resource"), r.Reason))
}

// source says which object has the resource, and how.
func (r Resource) source() string {
	verb := map[inventory.Relation]string{inventory.Creates: "created by", inventory.References: "referenced by", inventory.OwnedBy: "owner of"}
	return verb[r.Relation] + " " + printable.Text(r.Object.String())
}

// WriteTable writes one line for each resource.
func (inv *Inventory) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "OBJECT\tRELATION\tID")
	for _, r := range inv.Resources {
		fmt.Fprintf(table, "%s\t%s\t%s\n", printable.Text(r.Object.String()), r.Relation, cmp.Or(printable.Text(r.ID), "("+r.unknown()+")"))
	}
	return table.Flush()
}
