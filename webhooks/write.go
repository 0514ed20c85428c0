package webhooks

import (
	"errors"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/expand/intake"
	"github.com/capz-armguard/armguard/internal/graph/object"
)

// write is the objects of a create or an update.
type write struct {
	// old is nil for a create.
	object, old object.Object
	// isRepair is set for an update of an object that cannot be decoded. Only a policy refuses that.
	isRepair bool
	isDryRun bool
	// isOfController is set where a controller carries out what was admitted, perhaps before Azure's answers had come. A tenant
	// who poses as one gains nothing, since Azure refuses the request all the same.
	isOfController bool
	// hugeQuantities are those that the write introduces. They have been left out of the object.
	hugeQuantities []*fieldpath.Path
}

// errStoredToo is for an update that leaves an object as unreadable as it was.
var errStoredToo = errors.New("nor can the stored object be decoded")

func (g *Guard) decodeWrite(request admission.Request) (write, error) {
	current, err := g.decode(request, request.Object.Raw)
	w := write{object: current.Object, isDryRun: ptr.Deref(request.DryRun, false), hugeQuantities: current.HugeQuantities}
	w.isOfController = err == nil && object.IsGenerated(w.object) || isController(request.UserInfo.Username)
	if request.Operation != admissionv1.Update {
		return w, err
	}
	stored, storedErr := g.decode(request, request.OldObject.Raw)
	if err != nil && storedErr != nil {
		return w, fmt.Errorf("%w; %w", err, errStoredToo)
	}
	w.old = stored.Object
	w.isRepair = storedErr != nil
	if len(w.hugeQuantities) <= len(stored.HugeQuantities) {
		w.hugeQuantities = nil
	}
	return w, err
}

// controllerAccounts are the service accounts that Cluster API, CAPZ and ASO are installed with.
var controllerAccounts = []string{"capi-manager", "capi-kubeadm-control-plane-manager", "capz-manager", "azureserviceoperator-default"}

func isController(user string) bool {
	_, account, err := serviceaccount.SplitUsername(user)
	return err == nil && slices.Contains(controllerAccounts, account)
}

func kindOf(request admission.Request) schema.GroupKind {
	return schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
}

func (g *Guard) decode(request admission.Request, data []byte) (intake.Decoded, error) {
	return intake.Decode(g.Target, intake.Source{JSON: data, Kind: schema.GroupVersionKind(request.Kind), Namespace: request.Namespace})
}

// undecodable refuses an object that CAPZ could not read either, unless the stored one is no better.
func (g *Guard) undecodable(request admission.Request, err error) admission.Response {
	response := deny(apierrors.NewBadRequest(printable.Text(err.Error())).Status())
	if g.WarnOnly || errors.Is(err, errStoredToo) {
		response = admission.Allowed("").WithWarnings(warning("the object was not checked: " + err.Error()))
	}
	g.Metrics.observe(request, response, nil)
	return response
}

func (w write) quantityError() error {
	return fmt.Errorf("%s: %s", w.hugeQuantities[0], intake.HugeQuantityProblem)
}
