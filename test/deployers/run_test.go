//go:build deployers && linux

package deployers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"
)

// Half a minute after a sync Argo CD looks at the Application again, and would finalize it even though it is paused.
const argoTimer = 35 * time.Second

// run is one playing of a scenario, under names of its own.
type run struct {
	*lab
	logf func(string, ...any)
	// id takes the place of "acme".
	id    string
	kinds []metav1.TypeMeta
	// commit is at the tip of the branch.
	commit     string
	entryFiles files
	deployers  map[types.UID]*history
	// isRace is set if the last commit could have another outcome in another order.
	isRace bool
	// requests counts the requests to reconcile, each of which needs a new value.
	requests int
}

func (l *lab) newRun(t *testing.T) *run {
	t.Helper()
	return &run{lab: l, logf: t.Logf, id: fmt.Sprintf("run%04d", l.runs.Add(1)), deployers: map[types.UID]*history{}}
}

// play settles each revision in turn, and the last in the given order.
func (r *run) play(ctx context.Context, s scenario, last order) (outcome, error) {
	r.kinds = kindsIn(s)
	revisions := r.renamed(s.revisions)
	dir := filepath.Join(r.dir, "git", r.id, "fleet.git")
	commits, err := commitAll(ctx, dir, revisions)
	if err != nil {
		return outcome{}, err
	}
	if err := r.publish(ctx, r.id, revisions[len(revisions)-1]); err != nil {
		return outcome{}, err
	}
	var before, after state
	for i, commit := range commits {
		if failed := r.failures(after); len(failed) > 0 && i == 1 {
			return outcome{}, fmt.Errorf("the first revision fails: %v", failed)
		}
		if _, err := git(ctx, dir, "", "update-ref", "refs/heads/main", commit); err != nil {
			return outcome{}, err
		}
		r.commit, r.entryFiles = commit, ofEntry(revisions[i])
		if i == 0 {
			if err := r.bootstrap(ctx, revisions[0]); err != nil {
				return outcome{}, err
			}
		}
		o := settingUp
		if i == len(commits)-1 {
			o = last
			r.isRace = canRace(s, after)
		}
		if o == parentsFirst && r.isRace && len(after.of("Application")) > 0 {
			time.Sleep(argoTimer)
		}
		r.logf("%s: commit %d", r.id, i+1)
		before = after
		if after, err = r.settle(ctx, o); err != nil {
			return outcome{}, errors.Join(err, r.CheckRunning())
		}
	}
	return outcome{Objects: r.fates(before, after), Failed: r.failures(after)}, nil
}

// ofEntry is the part of a revision that the entry points read.
func ofEntry(revision files) files {
	own := maps.Clone(revision)
	maps.DeleteFunc(own, func(name, _ string) bool {
		return !strings.HasPrefix(name, "clusters/") && !strings.HasPrefix(name, "apps/") && name != ".sourceignore"
	})
	return own
}

// canRace reports whether a scenario could end otherwise in another order. It cannot if only one deployer has work.
func canRace(s scenario, start state) bool {
	was, is := s.revisions[len(s.revisions)-2], s.revisions[len(s.revisions)-1]
	if slices.ContainsFunc(start.of("Application"), isManual) {
		return true
	}
	for name := range ofEntry(was) {
		if maps.Equal(was.with(drop(name)), is) {
			return false
		}
	}
	return len(start.deployers()) > 2 || !maps.Equal(ofEntry(was), ofEntry(is))
}

func (r *run) renamed(revisions []files) []files {
	names := strings.NewReplacer(
		"acme", r.id, gitServer, r.url+"/git", chartServer, r.url+"/charts",
		"namespace: flux-system", "namespace: "+r.id+"-flux", "Namespace: flux-system", "Namespace: "+r.id+"-flux",
	)
	var all []files
	for _, revision := range revisions {
		one := files{}
		for name, text := range revision {
			one[names.Replace(name)] = names.Replace(text)
		}
		all = append(all, one)
	}
	return all
}

// keyOf names an object as the scenario does.
func (r *run) keyOf(obj *unstructured.Unstructured) string {
	return strings.NewReplacer(r.id+"-flux", "flux-system", r.id, "acme").Replace(obj.GetKind() + "/" + obj.GetNamespace() + "/" + obj.GetName())
}

// bootstrap makes the namespaces and applies the entry points, as a person would.
func (r *run) bootstrap(ctx context.Context, first files) error {
	texts := []string{namespace(r.id + "-team"), namespace(r.id + "-other"), namespace(r.id + "-flux")}
	for _, entry := range []string{fluxEntry, argoEntry} {
		if text, exists := first[entry]; exists {
			texts = append(texts, strings.Split(text, "---\n")...)
		}
	}
	for _, text := range texts {
		obj := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &obj.Object); err != nil {
			return err
		}
		// The API server takes a moment to learn of a new CRD's schema, which its policy needs.
		var refusal error
		if poll(ctx, func(ctx context.Context) (bool, error) {
			refusal = r.Admin.Create(ctx, obj)
			return refusal == nil, nil
		}) != nil {
			return fmt.Errorf("creating %s: %w", r.keyOf(obj), refusal)
		}
	}
	return nil
}

func (r *run) fates(before, after state) map[string]string {
	fates := map[string]string{}
	now := map[string]*unstructured.Unstructured{}
	for _, obj := range after.of("ResourceGroup", "AzureCluster") {
		now[r.keyOf(obj)] = obj
		fates[r.keyOf(obj)] = created
	}
	for _, was := range before.of("ResourceGroup", "AzureCluster") {
		fates[r.keyOf(was)] = fateOf(was, now[r.keyOf(was)])
	}
	return fates
}

func fateOf(was, is *unstructured.Unstructured) string {
	stays := is != nil && is.GetUID() == was.GetUID()
	switch {
	case stays && is.GetGeneration() == was.GetGeneration():
		return left
	case stays:
		return updated
	case was.GetAnnotations()["serviceoperator.azure.com/reconcile-policy"] == "detach-on-delete":
		return detached
	case is == nil:
		return deleted
	default:
		return remade
	}
}

func (r *run) failures(s state) map[string]string {
	failed := map[string]string{}
	for _, deployer := range s.deployers() {
		if cause := r.deployers[deployer.GetUID()].failure; cause != "" {
			failed[r.keyOf(deployer)] = cause
		}
	}
	return failed
}

func poll(ctx context.Context, isDone wait.ConditionWithContextFunc) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	delays := wait.Backoff{Duration: 300 * time.Millisecond, Factor: 1.5, Cap: 3 * time.Second, Steps: 10}
	return delays.DelayFunc().Until(ctx, true, true, isDone)
}
