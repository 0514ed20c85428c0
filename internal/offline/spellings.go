package offline

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/rule"
)

// spelling names the fields in which CAPZ takes a value on the first apply only.
type spelling struct {
	key, price string
	// priceIsFixed is set where another spelling of the same price counts as a change.
	priceIsFixed bool
}

var spellings = map[schema.GroupKind]spelling{
	object.AzureMachineKind:         {price: "spec.spotVMOptions.maxPrice", priceIsFixed: true},
	object.AzureMachineTemplateKind: {key: "spec.template.spec.sshPublicKey", price: "spec.template.spec.spotVMOptions.maxPrice", priceIsFixed: true},
	object.AzureMachinePoolKind:     {price: "spec.template.spotVMOptions.maxPrice"},
	object.AKSControlPlaneKind:      {key: "spec.sshPublicKey"},
	object.AKSPoolKind:              {price: "spec.spotMaxPrice"},
}

// spellingFaults needs the content as written, since CAPZ's types keep neither an empty key nor a price's spelling.
func spellingFaults(source *unstructured.Unstructured) []*rule.Finding {
	paths, applies := spellings[source.GroupVersionKind().GroupKind()]
	if !applies {
		return nil
	}
	var found []*rule.Finding
	if key, written, _ := unstructured.NestedString(source.Object, strings.Split(paths.key, ".")...); written && key == "" {
		found = append(found, capzFault(paths.key, "CAPZ generates a new key for each apply, and will refuse the second one as a change", "give a key, or remove the field"))
	}
	switch price, _, _ := unstructured.NestedFieldNoCopy(source.Object, strings.Split(paths.price, ".")...); price := price.(type) {
	case float64:
		found = append(found, capzFault(paths.price, "the CRD takes no bare fraction, so this fails on the second apply at the latest",
			fmt.Sprintf("write %q", asStored(strconv.FormatFloat(price, 'f', -1, 64)))))
	case string:
		if stored := asStored(price); paths.priceIsFixed && stored != price {
			found = append(found, capzFault(paths.price, "CAPZ respells the price, and will refuse the second apply as a change", fmt.Sprintf("write %q", stored)))
		}
	}
	return found
}

func asStored(price string) string {
	quantity, err := resource.ParseQuantity(price)
	if err != nil {
		return price
	}
	return quantity.String()
}
