package integration

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	fluxerrors "github.com/fluxcd/pkg/ssa/errors"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// tenant is one test's namespace, with a client that keeps the warnings it gets.
type tenant struct {
	*WithT
	ctx       context.Context
	namespace string
	client    client.Client
	warnings  []string
	// guard is nil under stock CAPZ.
	guard *cluster.Guard
}

// newTenant makes a namespace under guard, or under stock CAPZ alone if guard is nil.
func newTenant(t *testing.T, guard *cluster.Guard) *tenant {
	t.Helper()
	n := &tenant{WithT: NewWithT(t), ctx: t.Context()}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "tenant-"}}
	n.Expect(management.Admin.Create(n.ctx, namespace)).To(Succeed())
	n.namespace = namespace.Name

	n.connect(rest.ImpersonationConfig{})
	if guard != nil {
		n.guardWith(guard)
	}
	return n
}

// connect acts as a user from now on, or as the administrator if none is named.
func (n *tenant) connect(user rest.ImpersonationConfig) {
	config := rest.CopyConfig(management.Config)
	config.WarningHandlerWithContext, config.Impersonate = n, user
	var err error
	n.client, err = client.New(config, client.Options{Mapper: management.Admin.RESTMapper(), FieldValidation: metav1.FieldValidationStrict})
	n.Expect(err).NotTo(HaveOccurred())
}

func (n *tenant) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	n.warnings = append(n.warnings, text)
}

// guardWith returns once the API server sends the namespace's objects to guard.
func (n *tenant) guardWith(guard *cluster.Guard) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: n.namespace}}
	n.Expect(management.Admin.Patch(n.ctx, namespace, mergePatch(`{"metadata":{"labels":{"`+cluster.GuardLabel+`":"`+guard.Name+`"}}}`))).To(Succeed())
	probe := SelfManaged().Set(Identity, "metadata.name", "probe").Set(Identity, Waive, "no-such-rule=probe").In(n.namespace)
	n.Eventually(func() []string {
		n.warnings = nil
		_ = n.client.Create(n.ctx, probe.Get(Identity), client.DryRunAll)
		return n.warnings
	}).Should(ContainElement(ContainSubstring("waiver-invalid")))
	n.warnings = nil
	n.guard = guard
}

// create sends each object in order and returns all the refusals.
func (n *tenant) create(m Manifest, options ...client.CreateOption) error {
	var errs []error
	for _, obj := range m.In(n.namespace).Objects {
		errs = append(errs, n.createOne(obj, options...))
	}
	return errors.Join(errs...)
}

// createOne returns once the guard's cache has the object, unless that is refused.
func (n *tenant) createOne(obj *unstructured.Unstructured, options ...client.CreateOption) error {
	err := n.client.Create(n.ctx, obj, options...)
	if err == nil && n.guard != nil {
		n.Expect(n.guard.AwaitCached(n.ctx, obj)).To(Succeed())
	}
	return err
}

func (n *tenant) get(m Manifest, kind string) *unstructured.Unstructured {
	obj := m.In(n.namespace).Get(kind)
	n.Expect(n.client.Get(n.ctx, client.ObjectKeyFromObject(obj), obj)).To(Succeed())
	return obj
}

func (n *tenant) text(m Manifest, kind, path string) string {
	text, _, err := unstructured.NestedString(n.get(m, kind).Object, strings.Split(path, ".")...)
	n.Expect(err).NotTo(HaveOccurred())
	return text
}

func (n *tenant) patch(m Manifest, kind, patch string, options ...client.PatchOption) error {
	return n.client.Patch(n.ctx, m.In(n.namespace).Get(kind), mergePatch(patch), options...)
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func jsonPatch(patch string) client.Patch { return client.RawPatch(types.JSONPatchType, []byte(patch)) }

var dryRun = client.DryRunAll

var causePrefix = regexp.MustCompile(`^(Invalid value|Forbidden): `)

// causes returns armguard's denial as "field: [rule] message" lines.
func (n *tenant) causes(err error) []string {
	var status *apierrors.StatusError
	n.Expect(errors.As(err, &status)).To(BeTrue(), "not a denial: %v", err)
	n.Expect(status.ErrStatus.Message).To(ContainSubstring("validation.armguard.cluster.x-k8s.io"))
	n.Expect(apierrors.IsForbidden(err)).To(BeTrue(), "not Forbidden: %v", err)
	n.Expect(fluxerrors.IsImmutableError(err)).To(BeFalse(), "Flux would delete the object for: %v", err)
	var lines []string
	for _, cause := range status.ErrStatus.Details.Causes {
		lines = append(lines, cause.Field+": "+causePrefix.ReplaceAllString(cause.Message, ""))
	}
	return lines
}

// finding matches a cause or a warning.
func finding(path, id string) OmegaMatcher { return ContainSubstring("%s: [%s] ", path, id) }
