//go:build deployers && linux

package deployers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// lab is the cluster and the servers that all scenarios share.
type lab struct {
	*cluster.Cluster
	// The server has the folders git and charts of dir, each with a folder for every run.
	dir, url string
	runs     atomic.Int32
}

func startLab(t *testing.T) *lab {
	t.Helper()
	g := NewWithT(t)
	l := &lab{dir: t.TempDir()}
	program, err := exec.LookPath("git")
	g.Expect(err).NotTo(HaveOccurred())
	routes := http.NewServeMux()
	routes.Handle("/charts/", http.FileServer(http.Dir(l.dir)))
	// With a user, git also takes the pushes of Argo CD's hydrator.
	routes.Handle("/git/", &cgi.Handler{
		Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + l.dir, "GIT_HTTP_EXPORT_ALL=true", "REMOTE_USER=test"},
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	l.url = server.URL

	manifests, err := os.ReadFile("testdata/cluster.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	l.Cluster, err = cluster.StartDeployers(t.Context(), string(manifests))
	t.Cleanup(func() { g.Expect(l.Stop(context.WithoutCancel(t.Context()))).To(Succeed()) })
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(poll(t.Context(), l.labelsObjects)).To(Succeed())
	return l
}

// labelsObjects reports whether the API server has loaded the policy of testdata/cluster.yaml.
func (l *lab) labelsObjects(ctx context.Context) (bool, error) {
	trial := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "trial"}}
	return l.Admin.Create(ctx, trial, client.DryRunAll) == nil && trial.Labels[cluster.ScenarioLabel] != "", nil
}

// outcomeOf plays a scenario once in each order that can matter.
func (l *lab) outcomeOf(t *testing.T, s scenario) (outcome, error) {
	t.Helper()
	r := l.newRun(t)
	first, err := r.play(t.Context(), s, parentsFirst)
	second := first
	if err == nil && r.isRace {
		second, err = l.newRun(t).play(t.Context(), s, childrenFirst)
	}
	return outcome{
		Digest:  s.digest(),
		Objects: join(first.Objects, second.Objects, "absent"),
		Failed:  join(first.Failed, second.Failed, "none"),
	}, err
}

func join(first, second map[string]string, missing string) map[string]string {
	if len(first)+len(second) == 0 {
		return nil
	}
	joined := map[string]string{}
	maps.Copy(joined, first)
	maps.Copy(joined, second)
	for key := range joined {
		if first[key] != second[key] {
			joined[key] = cmp.Or(first[key], missing) + either + cmp.Or(second[key], missing)
		}
	}
	return joined
}

// publish packs the charts of a revision's folder published into a Helm repository.
func (l *lab) publish(ctx context.Context, run string, revision files) error {
	dir := filepath.Join(l.dir, "charts", run)
	var charts []string
	for name, text := range revision {
		if !isPublished(name) {
			continue
		}
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
		if filepath.Base(name) == "Chart.yaml" {
			charts = append(charts, filepath.Dir(path))
		}
	}
	if len(charts) == 0 {
		return nil
	}
	if err := l.Helm(ctx, append([]string{"package", "--destination", dir}, charts...)...); err != nil {
		return fmt.Errorf("packing the published charts: %w", err)
	}
	return l.Helm(ctx, "repo", "index", dir)
}
