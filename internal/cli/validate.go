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
	in := addInput(cmd)
	output := addChoice(cmd, "output", "o", "output format", "text", "json", "sarif", "github")
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	oldPaths := cmd.Flags().StringArray("old", nil, "`FILE|DIR` with an earlier revision, to judge the input as an update of it; may be repeated")
	policyPaths := cmd.Flags().StringArray("policy", nil, "`FILE|DIR` with ARMPolicies and Namespaces to judge under; may be repeated")
	pattern := cmd.Flags().String("crd-pattern", "", "ASO kinds that are installed beyond CAPZ's, as in ADDITIONAL_ASO_CRDS")
	gates := feature.AddFlag(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		judge, err := engine.New(catalog.Rules(), gates())
		if err != nil {
			return err
		}
		if slices.Contains(slices.Concat(paths, *policyPaths), "-") && slices.Contains(*oldPaths, "-") {
			return errors.New("standard input cannot be both the input and --old")
		}
		set := in.load(cmd, paths)
		if err := in.addPolicies(cmd, set, *policyPaths); err != nil {
			return err
		}
		additional := crdpattern.Parse(*pattern)
		for _, miss := range additional.Misses(crdpattern.Known()) {
			complain(cmd, "warning: --crd-pattern: "+miss.Describe(knownCRDs()))
		}
		result, err := offline.Validate(cmd.Context(), judge, set, offline.Options{Old: in.loadOptional(cmd, *oldPaths), AdditionalCRDs: additional})
		if err != nil {
			return err
		}
		if err := writeReport(cmd, result, output.value); err != nil {
			return err
		}
		switch summary := result.Summary; {
		case summary.Unreadable > 0:
			return errUsage
		case summary.Errors > 0, *strict && summary.Warnings > 0:
			return errFindings
		}
		return nil
	}
	return cmd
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
