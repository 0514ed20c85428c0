package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/catalog"
	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/report"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [FILE|DIR|-]...",
		Short: "Judge manifests, with no cluster and no network",
		Long: `Judge manifests, with no cluster and no network. All inputs form one set of objects,
so a pool in one file is checked against its cluster in another.

Exit status: 0 no errors, 1 errors found, 2 bad usage or unreadable input.`,
		Example: `  clusterctl generate cluster shop | armguard validate -
  armguard validate --strict --output github clusters/
  armguard validate --old <(git show main:shop.yaml) shop.yaml`,
	}
	v := addJudging(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error { return v.run(cmd, paths, offline.Options{}) }
	return cmd
}

// judging is the flags and the work that validate and preflight share.
type judging struct {
	in                    *input
	output                *choice
	strict                bool
	oldPaths, policyPaths []string
	pattern               string
	gates                 func() feature.Gates
}

func addJudging(cmd *cobra.Command) *judging {
	flags := cmd.Flags()
	v := &judging{in: addInput(cmd), output: addChoice(cmd, "output", "o", "output format", "text", "json", "sarif", "github"), gates: feature.AddFlag(flags)}
	flags.BoolVar(&v.strict, "strict", false, "fail on warnings too")
	flags.StringArrayVar(&v.oldPaths, "old", nil, "`FILE|DIR` with an earlier revision, to judge the input as an update of it; may be repeated")
	flags.StringArrayVar(&v.policyPaths, "policy", nil, "`FILE|DIR` with ARMPolicies and Namespaces to judge under; may be repeated")
	flags.StringVar(&v.pattern, "crd-pattern", "", "ASO kinds that are installed beyond CAPZ's, as in ADDITIONAL_ASO_CRDS")
	cmd.MarkFlagsMutuallyExclusive("old", "from-cluster")
	return v
}

func (v *judging) run(cmd *cobra.Command, paths []string, options offline.Options) error {
	judge, err := engine.New(catalog.Rules(), v.gates())
	if err != nil {
		return err
	}
	if slices.Contains(slices.Concat(paths, v.policyPaths), "-") && slices.Contains(v.oldPaths, "-") {
		return errors.New("standard input cannot be both the input and --old")
	}
	set := v.in.load(cmd, paths)
	if err := v.in.addPolicies(cmd, set, v.policyPaths); err != nil {
		return err
	}
	options.Old, options.Stored, options.AdditionalCRDs = v.in.loadOptional(cmd, v.oldPaths), v.in.fromCluster, crdpattern.Parse(v.pattern)
	for _, miss := range options.AdditionalCRDs.Misses(crdpattern.Known()) {
		complain(cmd, "warning: --crd-pattern: "+miss.Describe(knownCRDs()))
	}
	result, err := offline.Validate(cmd.Context(), judge, set, options)
	if err != nil {
		return err
	}
	if err := writeReport(cmd, result, v.output.value); err != nil {
		return err
	}
	switch summary := result.Summary; {
	case summary.Unreadable > 0:
		return errUsage
	case summary.Errors > 0, v.strict && summary.Warnings > 0:
		return errFindings
	}
	return nil
}

func writeReport(cmd *cobra.Command, result *report.Report, format string) error {
	switch out := cmd.OutOrStdout(); format {
	case "json":
		return report.WriteJSON(out, result)
	case "sarif":
		return result.WriteSARIF(out, catalog.Rules(), version())
	case "github":
		return result.WriteGitHub(out)
	default:
		return result.WriteText(out, wantsColour(out))
	}
}
