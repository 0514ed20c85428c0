package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/applied"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// planner is the flags and the work of plan.
type planner struct {
	in                    *input
	output                *choice
	gates                 func() feature.Gates
	base, pattern         string
	oldPaths, policyPaths []string
	failOn, allowed       []string
	isComplete            bool
}

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan (--base REV | --old FILE|DIR | --from-cluster) [FILE|DIR|-]...",
		Short: "Say what a change of manifests will do to Azure",
		Long: `Say what a change of manifests will do to Azure: what is deleted, replaced, rolled, updated or created,
what does nothing, and what will be refused. It needs no credential for Azure. The input is "." unless it is named.
What the change touches and armguard cannot render is unknown, which counts as delete and replace for --fail-on.
Exit status: 0 planned, 1 a protected resource would be deleted or --fail-on applies, 2 bad usage or unreadable input.`,
		Example: `  armguard plan --base origin/main
  armguard plan --base origin/main --fail-on delete,replace,roll --output markdown
  armguard plan --base origin/main --fail-on delete --allow '*/storageAccounts/scratch'
  armguard plan --from-cluster clusters/shop.yaml`,
	}
	flags := cmd.Flags()
	p := &planner{in: addInput(cmd), gates: feature.AddFlag(flags)}
	p.in.compares = true
	p.output = addChoice(cmd, "output", "o", "output format", "text", "json", "markdown")
	flags.Lookup("from-cluster").Usage = "compare with what a management cluster holds: all its namespaces, or that of --namespace"
	flags.StringVar(&p.base, "base", "", "the `REV` of git to compare with")
	flags.StringArrayVar(&p.oldPaths, "old", nil, "`FILE|DIR` with the earlier revision; may be repeated")
	flags.BoolVar(&p.isComplete, "complete", false, "with --from-cluster, take what the input lacks to be deleted")
	flags.StringSliceVar(&p.failOn, "fail-on", nil, "`ACTIONS` that give exit status 1, of "+actionNames())
	flags.StringArrayVar(&p.allowed, "allow", nil, "`PATTERN` of the IDs, or for unknown of the KIND/NAMESPACE/NAME, that --fail-on passes over; may be repeated")
	flags.StringArrayVar(&p.policyPaths, "policy", nil, "`FILE|DIR` with ARMPolicies and Namespaces to plan under; may be repeated")
	flags.StringVar(&p.pattern, "crd-pattern", "", "ASO kinds that are installed beyond CAPZ's, as in ADDITIONAL_ASO_CRDS")
	cmd.MarkFlagsMutuallyExclusive("old", "base", "from-cluster")
	cmd.RunE = p.run
	return cmd
}

func actionNames() string {
	names := make([]string, len(plan.Actions))
	for i, action := range plan.Actions {
		names[i] = string(action)
	}
	return strings.Join(names, ", ")
}

func (p *planner) checkUsage(paths []string) error {
	for _, name := range p.failOn {
		if !slices.Contains(plan.Actions, plan.Action(name)) {
			return fmt.Errorf("--fail-on: %q is not one of %s", name, actionNames())
		}
	}
	switch {
	case p.base == "" && len(p.oldPaths) == 0 && !p.in.fromCluster:
		return errors.New("nothing to compare with: give --base, --old or --from-cluster")
	case p.isComplete && !p.in.fromCluster:
		return errors.New("--complete needs --from-cluster; files are always compared whole")
	}
	return checkStdin(slices.Concat(paths, p.policyPaths), "--old", p.oldPaths)
}

func (p *planner) run(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if err := p.checkUsage(paths); err != nil {
		return err
	}
	rules, err := check.New(catalog.Rules())
	if err != nil {
		return err
	}
	both, err := p.load(cmd, paths)
	if err != nil {
		return err
	}
	driver := p.in.driver(rules.With(check.Settings{Levels: p.in.config.Levels}), p.gates(), flagOr(cmd, "crd-pattern", p.pattern, p.in.config.CRDPattern))
	planned, err := driver.Plan(cmd.Context(), both.current, run.Options{Old: both.old, Unrelated: both.unrelated, Stored: p.in.fromCluster})
	if err != nil {
		return err
	}
	for _, pattern := range p.allowed {
		if !planned.Allow(pattern) {
			complain(cmd, fmt.Sprintf("warning: --allow: %.300q matches no change", pattern))
		}
	}
	result := output.NewPlan(planned)
	result.Loosened = output.NotesOf(both.loosened)
	switch out := cmd.OutOrStdout(); p.output.value {
	case "json":
		err = output.WriteJSON(out, result)
	case "markdown":
		err = result.WriteMarkdown(out)
	default:
		err = result.WriteText(out, wantsColour(out))
	}
	fails := slices.ContainsFunc(p.failOn, func(name string) bool { return planned.MayDo(plan.Action(name)) })
	if err == nil && (fails || len(result.Errors) > 0) {
		return errFindings
	}
	return err
}

// revisions is what a plan compares.
type revisions struct {
	old, current *load.Set
	// unrelated is that of the old revision's configuration, so that a change cannot exempt itself.
	unrelated []string
	loosened  []run.Loosening
}

// load returns both revisions under the current policies.
func (p *planner) load(cmd *cobra.Command, paths []string) (both revisions, err error) {
	var before *earlier
	if p.in.fromCluster {
		both.unrelated = p.in.config.Unrelated
		both.old, both.current, err = p.loadCluster(cmd, paths)
	} else if before, err = p.in.openEarlier(cmd, paths, p.base, p.oldPaths); err == nil {
		both.unrelated = before.config.Unrelated
		both.old, both.current, err = p.loadFiles(cmd, paths, before)
	}
	if err != nil {
		return both, err
	}
	if both.old.IsEmpty() && both.current.IsEmpty() {
		return both, errors.New("neither revision has Kubernetes objects")
	}
	policies, err := p.in.withPolicies(cmd, &load.Set{}, flagOr(cmd, "policy", p.policyPaths, p.in.config.Policy))
	if err != nil {
		return both, err
	}
	if len(policies.Unreadable) > 0 {
		return both, errUsage
	}
	policies.Renderings = nil // They are not applied.
	if before == nil {
		both.loosened = run.Loosened(both.old, both.current)
	} else {
		both.loosened, err = before.loosened(both.old, load.Join(policies, both.current), checks{policyPaths: p.policyPaths})
	}
	both.old, both.current = load.Join(policies, both.old), load.Join(policies, both.current)
	return both, err
}

func (p *planner) loadFiles(cmd *cobra.Command, paths []string, before *earlier) (old, current *load.Set, err error) {
	oldInput, currentInput, err := before.inputsOfPlan()
	if err != nil {
		return nil, nil, err
	}
	if p.base != "" {
		if old, err = oldInput.loadRevision(cmd, paths, p.base); err != nil {
			return nil, nil, err
		}
		if paths, err = oldInput.withoutRemoved(cmd, paths, p.base); err != nil {
			return nil, nil, err
		}
	}
	if current, err = p.loadCurrent(cmd, currentInput, paths); err != nil || p.base != "" {
		return old, current, err
	}
	if old, err = oldInput.readFiles(cmd, p.oldPaths, true); err != nil {
		return nil, nil, err
	}
	return old, current, refuseUnreadable(cmd, old, before.isExcludedInEither)
}

func (p *planner) loadCurrent(cmd *cobra.Command, in *input, paths []string) (*load.Set, error) {
	current, err := in.readFiles(cmd, paths, false)
	if err != nil {
		return nil, err
	}
	if err := refuseUnreadable(cmd, current, p.in.config.Excludes); err != nil {
		return nil, err
	}
	if current.IsEmpty() && (slices.Contains(paths, "-") || p.in.fromCluster) {
		return nil, errors.New("the input has no Kubernetes objects")
	}
	return current, nil
}

// refuseUnreadable ends a plan of input that cannot be read, since its objects would seem deleted. A file that is read
// only because the other revision does not exclude it becomes unknown instead.
func refuseUnreadable(cmd *cobra.Command, set *load.Set, isExcluded func(path string) bool) error {
	unreadable := slices.DeleteFunc(slices.Clone(set.Unreadable), func(err *manifest.Error) bool {
		info, statErr := os.Stat(err.File)
		return statErr == nil && info.Mode().IsRegular() && isExcluded(repo.RealPath(err.File))
	})
	if len(unreadable) == 0 {
		return nil
	}
	reportUnreadable(cmd, unreadable)
	return errUsage
}

// loadCluster returns what the cluster holds, and what it would hold with the input applied.
func (p *planner) loadCluster(cmd *cobra.Command, paths []string) (old, current *load.Set, err error) {
	input, err := p.loadCurrent(cmd, p.in, paths)
	if err != nil {
		return nil, nil, err
	}
	// The first scope is the common one, so one more is a single variant.
	if scopes := input.Scopes(); len(scopes) > 2 {
		return nil, nil, fmt.Errorf("the input has variants for several clusters, such as %s and %s; name one", scopes[1].Key, scopes[2].Key)
	}
	unread := input.Without(func(entry *load.Entry) bool { return entry.Text.Unread == nil })
	if p.isComplete && len(unread.Entries) > 0 {
		return nil, nil, fmt.Errorf("the input is not complete: %s was not rendered or not read; see `armguard validate`", output.ObjectOf(unread.Entries[0].Object))
	}
	for _, entry := range input.Entries {
		if entry.Text.Unread != nil {
			continue
		}
		namespace := entry.Object.GetNamespace()
		if p.in.namespace != "" && namespace != "" && namespace != p.in.namespace {
			return nil, nil, fmt.Errorf("%s is outside --namespace %s", output.ObjectOf(entry.Object), p.in.namespace)
		}
		p.in.cluster.Applying = append(p.in.cluster.Applying, entry.Object)
	}
	stored, unreadable := p.in.takeSnapshot(cmd)
	if old, err = p.in.decodeStored(cmd, stored, unreadable); err != nil {
		return nil, nil, err
	}
	if len(old.Unreadable) > 0 {
		return nil, nil, errUsage
	}
	wanted, err := applied.To(stored, input, p.isComplete)
	if err != nil {
		return nil, nil, err
	}
	if current, err = p.in.decodeStored(cmd, wanted, nil); err != nil {
		return nil, nil, err
	}
	if len(current.Unreadable) > 0 {
		return nil, nil, errUsage
	}
	return old, load.Join(current, unread.AsLoose()), nil
}
