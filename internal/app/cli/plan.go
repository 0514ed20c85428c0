package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/arm/crdpattern"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/files/applied"
	"github.com/capz-armguard/armguard/internal/files/load"
	"github.com/capz-armguard/armguard/internal/files/render"
	"github.com/capz-armguard/armguard/internal/files/validate"
	"github.com/capz-armguard/armguard/internal/model/plan"
)

// planner is the flags and the work of plan.
type planner struct {
	in                    *input
	output                *choice
	gates                 func() feature.Gates
	base, pattern         string
	oldPaths, policyPaths []string
	failOn                []string
	isComplete            bool
	// unread says what of the earlier revision could not be read.
	unread []output.Note
}

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan (--base REV | --old FILE|DIR | --from-cluster) [FILE|DIR|-]...",
		Short: "Say what a change of manifests will do to Azure",
		Long: `Say what a change of manifests will do to Azure: what is deleted, replaced, rolled, updated or created,
what does nothing, and what will be refused. It needs no credential for Azure. The input is "." unless it is named.
Exit status: 0 planned, 1 a protected resource would be deleted or --fail-on applies, 2 bad usage or unreadable input.`,
		Example: `  armguard plan --base origin/main
  armguard plan --base origin/main --fail-on delete,replace,roll --output markdown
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
	rules, err := engine.New(catalog.Rules(), p.gates())
	if err != nil {
		return err
	}
	old, current, err := p.load(cmd, paths)
	if err != nil {
		return err
	}
	options := validate.Options{
		Old:            old,
		Stored:         p.in.fromCluster,
		Progress:       p.in.progress,
		Definitions:    p.in.definitions,
		AdditionalCRDs: crdpattern.Parse(flagOr(cmd, "crd-pattern", p.pattern, p.in.config.CRDPattern)),
	}
	planned, err := validate.Plan(cmd.Context(), rules.With(engine.Settings{Levels: p.in.config.Levels}), current, options)
	if err != nil {
		return err
	}
	result := output.NewPlan(planned)
	result.Gaps = append(result.Gaps, p.unread...)
	switch out := cmd.OutOrStdout(); p.output.value {
	case "json":
		err = output.WriteJSON(out, result)
	case "markdown":
		err = result.WriteMarkdown(out)
	default:
		err = result.WriteText(out, wantsColour(out))
	}
	fails := slices.ContainsFunc(p.failOn, func(name string) bool { return result.Summary[plan.Action(name)] > 0 })
	if err == nil && (fails || len(result.Errors) > 0) {
		return errFindings
	}
	return err
}

// load returns both revisions. There is no plan of input that cannot be read, since its objects would seem deleted.
func (p *planner) load(cmd *cobra.Command, paths []string) (old, current *load.Set, err error) {
	if p.base != "" {
		if old, err = p.loadBase(cmd, paths); err != nil {
			return nil, nil, err
		}
		if paths, err = p.in.withoutRemoved(cmd, paths, p.base); err != nil {
			return nil, nil, err
		}
	}
	if current, err = p.in.loadFiles(cmd, paths, false); err != nil {
		return nil, nil, err
	}
	switch {
	case len(current.Unreadable) > 0:
		return nil, nil, errUsage
	case current.IsEmpty() && (slices.Contains(paths, "-") || p.in.fromCluster):
		return nil, nil, errors.New("the input has no Kubernetes objects")
	case p.in.fromCluster:
		old, current, err = p.loadCluster(cmd, current)
	case p.base == "":
		old, err = p.in.loadFiles(cmd, p.oldPaths, true)
	}
	if err != nil {
		return nil, nil, err
	}
	if old.IsEmpty() && current.IsEmpty() {
		return nil, nil, errors.New("neither revision has Kubernetes objects")
	}
	policies, err := p.in.withPolicies(cmd, &load.Set{}, flagOr(cmd, "policy", p.policyPaths, p.in.config.Policy))
	if err != nil {
		return nil, nil, err
	}
	if len(old.Unreadable)+len(current.Unreadable)+len(policies.Unreadable) > 0 {
		return nil, nil, errUsage
	}
	return load.Join(policies, old), load.Join(policies, current), nil
}

func (p *planner) loadBase(cmd *cobra.Command, paths []string) (*load.Set, error) {
	old, unreadable, err := p.in.loadRevision(cmd, paths, p.base)
	for _, cause := range unreadable {
		p.unread = append(p.unread, output.Note{Message: fmt.Sprintf("in the earlier revision, %v", cause)})
	}
	return old, err
}

// loadCluster returns what the cluster holds, and what it would hold with the input applied.
func (p *planner) loadCluster(cmd *cobra.Command, input *load.Set) (old, current *load.Set, err error) {
	// The first scope is the common one, so one more is a single variant.
	if scopes := input.Scopes(); len(scopes) > 2 {
		return nil, nil, fmt.Errorf("the input has variants for several clusters, such as %s and %s; name one", scopes[1].Key, scopes[2].Key)
	}
	unread := input.Without(func(entry *load.Entry) bool { return entry.Written.Unread == nil })
	if p.isComplete && len(unread.Entries) > 0 {
		return nil, nil, fmt.Errorf("the input is not complete: %s was not rendered or not read; see `armguard validate`", output.ObjectOf(unread.Entries[0].Object))
	}
	for _, entry := range input.Entries {
		if entry.Written.Unread != nil {
			continue
		}
		namespace := entry.Object.GetNamespace()
		if p.in.namespace != "" && namespace != "" && namespace != p.in.namespace {
			return nil, nil, fmt.Errorf("%s is outside --namespace %s", output.ObjectOf(entry.Object), p.in.namespace)
		}
		p.in.cluster.Applying = append(p.in.cluster.Applying, entry.Object)
	}
	stored, unreadable := p.in.takeSnapshot(cmd)
	if old, err = p.in.decode(cmd, render.Result{Loose: stored}, unreadable, true); err != nil {
		return nil, nil, err
	}
	if len(old.Unreadable) > 0 {
		return nil, nil, errUsage
	}
	wanted, err := applied.To(stored, input, p.isComplete)
	if err != nil {
		return nil, nil, err
	}
	if current, err = p.in.decode(cmd, render.Result{Loose: wanted}, nil, true); err != nil {
		return nil, nil, err
	}
	return old, load.Join(current, unread.AsLoose()), nil
}
