//go:build topologies

// Package topologies compares armguard's offline answers with the real topology controller, and with the real webhooks
// of Cluster API, its kubeadm providers and CAPZ. armguard is not installed, and no controller of CAPZ runs.
package topologies

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

var seed = flag.Uint64("differential.seed", 1, "the seed of the generated objects")

// strict refuses unknown fields, as kubectl does.
var strict client.Client

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(90 * time.Second)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	if err := run(context.Background(), m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, m *testing.M) (err error) {
	management, err := cluster.Start(ctx)
	defer func() { err = errors.Join(err, management.Stop(ctx)) }()
	if err != nil {
		return err
	}
	if err := management.StartKubeadmWebhooks(ctx); err != nil {
		return err
	}
	config := rest.CopyConfig(management.Config)
	config.WarningHandler = rest.NoWarnings{}
	if strict, err = client.New(config, client.Options{FieldValidation: metav1.FieldValidationStrict}); err != nil {
		return err
	}
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return nil
}

func newNamespace(t *testing.T) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "team-"}}
	NewWithT(t).Expect(strict.Create(t.Context(), namespace)).To(Succeed())
	return namespace.Name
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// compareVerdicts fails unless armguard has an error for what was refused, and none that claims a refusal for what was
// not. refusal is empty for the latter.
func compareVerdicts(t *testing.T, m, old fixture.Manifest, refusal, what string) {
	t.Helper()
	var errs, claims []output.Finding
	for _, f := range ruletest.Validate(t, m.YAML(), old.YAML(), feature.Defaults()).Findings {
		if f.Severity != rule.Error {
			continue
		}
		errs = append(errs, f)
		if !slices.ContainsFunc(allRules, func(r rule.Rule) bool { return r.ID == f.Rule && r.RefusedBy.IsBeyondCAPZ() }) {
			claims = append(claims, f)
		}
	}
	if refusal != "" && len(errs) == 0 {
		t.Errorf("%s\nis refused, and armguard has no error: %.600s", what, refusal)
	}
	if refusal == "" && len(claims) > 0 {
		t.Errorf("%s\nis accepted, but armguard says [%s] %s: %s", what, claims[0].Rule, claims[0].Subject(), claims[0].Message)
	}
}

var allRules = catalog.Rules()
