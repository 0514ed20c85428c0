package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [FILE|DIR|-]...",
		Short: "Validate manifests, with no cluster and no network",
		Long: `Validate manifests, with no cluster and no network. Kustomizations and charts are rendered as Flux
or Argo CD would, and what goes to one management cluster is checked as one set of objects.

Exit status: 0 no errors, 1 errors found, 2 bad usage or unreadable input.`,
		Example: `  clusterctl generate cluster shop | armguard validate -
  armguard validate .
  armguard validate --base origin/main --strict --output github .`,
	}
	v := addValidator(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error { return v.run(cmd, paths, run.Options{}) }
	return cmd
}

// validator is the flags and the work that validate and preflight share.
type validator struct {
	in                    *input
	output                *choice
	strict                bool
	oldPaths, policyPaths []string
	base                  string
	baseline              string
	writesBaseline        bool
	pattern               string
	gates                 func() feature.Gates
}

func addValidator(cmd *cobra.Command) *validator {
	flags := cmd.Flags()
	v := &validator{in: addInput(cmd), gates: feature.AddFlag(flags)}
	v.output = addChoice(cmd, "output", "o", "output format", "text", "json", "sarif", "github", "gitlab", "azure-pipelines", "junit")
	flags.BoolVar(&v.strict, "strict", false, "fail on warnings too, unless they are waived or old")
	flags.StringArrayVar(&v.oldPaths, "old", nil, "`FILE|DIR` with an earlier revision, to validate the input as an update of it; may be repeated")
	flags.StringVar(&v.base, "base", "", "the `REV` of git to validate the input as an update of")
	flags.StringVar(&v.baseline, "baseline", "", "the `FILE` with the findings that do not fail a run")
	flags.BoolVar(&v.writesBaseline, "write-baseline", false, "put the findings of this run in the baseline")
	flags.StringArrayVar(&v.policyPaths, "policy", nil, "`FILE|DIR` with ARMPolicies and Namespaces to validate under; may be repeated")
	flags.StringVar(&v.pattern, "crd-pattern", "", "ASO kinds that are installed beyond CAPZ's, as in ADDITIONAL_ASO_CRDS")
	cmd.MarkFlagsMutuallyExclusive("old", "base", "from-cluster")
	return v
}

// load returns the input with its policies, and fills in the options that follow from flags.
func (v *validator) load(cmd *cobra.Command, paths []string, options *run.Options) (*load.Set, error) {
	policyPaths := flagOr(cmd, "policy", v.policyPaths, v.in.config.Policy)
	if err := checkStdin(slices.Concat(paths, policyPaths), "--old", v.oldPaths); err != nil {
		return nil, err
	}
	set, err := v.in.load(cmd, paths)
	if err != nil {
		return nil, err
	}
	if set, err = v.in.withPolicies(cmd, set, policyPaths); err != nil {
		return nil, err
	}
	if v.base != "" || len(v.oldPaths) > 0 {
		if options.Old, err = v.loadOld(cmd, paths, set); err != nil {
			return nil, err
		}
	}
	options.Stored = v.in.fromCluster
	v.pattern = flagOr(cmd, "crd-pattern", v.pattern, v.in.config.CRDPattern)
	for _, miss := range crdpattern.Parse(v.pattern).Misses(crdpattern.Known()) {
		complain(cmd, "warning: --crd-pattern: "+miss.Describe(knownCRDs()))
	}
	return set, nil
}

// loadOld returns the earlier revision, and warns of what the change loosens, since the report cannot show that.
func (v *validator) loadOld(cmd *cobra.Command, paths []string, current *load.Set) (*load.Set, error) {
	before, err := v.in.openEarlier(cmd, paths, v.base, v.oldPaths)
	if err != nil {
		return nil, err
	}
	in, err := before.oldInput()
	if err != nil {
		return nil, err
	}
	var old *load.Set
	if v.base == "" {
		old, err = in.loadFiles(cmd, v.oldPaths, true)
	} else if old, err = in.loadRevision(cmd, paths, v.base); err == nil {
		for _, cause := range old.Unreadable {
			complain(cmd, fmt.Sprintf("warning: in %s, so its objects count as new: %v", v.base, cause))
		}
		old.Unreadable = nil
	}
	if err != nil {
		return nil, err
	}
	loosened, err := before.loosened(old, current, checks{policyPaths: v.policyPaths, baseline: v.baseline})
	for _, note := range output.NotesOf(loosened) {
		complain(cmd, "warning: this change loosens "+note.String())
	}
	return old, err
}

func (v *validator) run(cmd *cobra.Command, paths []string, options run.Options) error {
	rules, err := check.New(catalog.Rules())
	if err != nil {
		return err
	}
	known, err := v.readBaseline(cmd)
	if err != nil {
		return err
	}
	set, err := v.load(cmd, paths, &options)
	if err != nil {
		return err
	}
	check := func() (*run.Result, error) {
		settings := check.Settings{Levels: v.in.config.Levels, Baseline: known.Fingerprints()}
		return v.in.driver(rules.With(settings), v.gates(), v.pattern).Check(cmd.Context(), set, options)
	}
	result, err := check()
	if err != nil {
		return err
	}
	if v.writesBaseline {
		if err := v.writeBaseline(cmd, known, result, paths); err != nil {
			return err
		}
		// The report shows what a later run would, with the new baseline.
		if result, err = check(); err != nil {
			return err
		}
	}

	report := output.New(result)
	stale := known.Stale(result, v.checkedPaths(paths))
	report.Summary.Stale = len(stale)
	if err := v.write(cmd.OutOrStdout(), report); err != nil {
		return err
	}
	reportStale(cmd, stale)
	switch {
	case report.Summary.Unreadable > 0:
		return errUsage
	case report.Summary.Errors > 0, v.strict && report.Unexcused > 0:
		return errFindings
	}
	return nil
}

func (v *validator) write(out io.Writer, report *output.Report) error {
	switch v.output.value {
	case "json":
		return output.WriteJSON(out, report)
	case "sarif":
		return report.WriteSARIF(out, catalog.Rules(), version())
	case "github":
		return report.WriteGitHub(out)
	case "gitlab":
		return report.WriteGitLab(out)
	case "azure-pipelines":
		return report.WriteAzurePipelines(out)
	case "junit":
		return report.WriteJUnit(out, v.strict)
	default:
		return report.WriteText(out, wantsColour(out))
	}
}
