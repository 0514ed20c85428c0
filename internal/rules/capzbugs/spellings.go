package capzbugs

import (
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// respelled names the fields in which CAPZ takes a value on the first apply only. Either may be nil.
type respelled struct {
	key, price *fieldpath.Path
	// priceIsFixed is set where another spelling of the same price counts as a change.
	priceIsFixed bool
}

var respelledFields = map[schema.GroupKind]respelled{
	object.AzureMachineKind: {price: object.SpecPath.Child("spotVMOptions", "maxPrice"), priceIsFixed: true},
	object.AzureMachineTemplateKind: {
		key:          object.SpecPath.Child("template", "spec", "sshPublicKey"),
		price:        object.SpecPath.Child("template", "spec", "spotVMOptions", "maxPrice"),
		priceIsFixed: true,
	},
	object.AzureMachinePoolKind: {price: object.SpecPath.Child("template", "spotVMOptions", "maxPrice")},
	object.AKSControlPlaneKind:  {key: object.SpecPath.Child("sshPublicKey")},
	object.AKSPoolKind:          {price: object.SpecPath.Child("spotMaxPrice")},
}

// checkSpellings needs the values as written, since CAPZ's types keep neither an empty key nor a price's spelling.
func checkSpellings(p *rule.Pass) {
	fields := respelledFields[object.KindOf(p.Object)]
	if p.Text.CoercedValues.At(fields.key) == "" {
		p.At(p.Value().At(fields.key), "CAPZ generates a new key for each apply, and will refuse the second one as a change").
			Fix("give a key, or remove the field")
	}
	switch price := p.Text.CoercedValues.At(fields.price).(type) {
	case float64:
		p.At(p.Value().At(fields.price), "the CRD takes no bare fraction, so this fails on the second apply at the latest").
			Fix("write %q", asStored(strconv.FormatFloat(price, 'f', -1, 64))).Keyed(price)
	case string:
		if stored := asStored(price); fields.priceIsFixed && stored != price {
			p.At(p.Value().At(fields.price), "CAPZ respells the price, and will refuse the second apply as a change").Fix("write %q", stored).Keyed(price)
		}
	}
}

func asStored(price string) string {
	quantity, err := resource.ParseQuantity(price)
	if err != nil {
		return price
	}
	return quantity.String()
}
