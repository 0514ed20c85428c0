package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/asokinds"
	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/printable"
	"github.com/capz-armguard/armguard/internal/report"
	"github.com/capz-armguard/armguard/internal/rule"
)

func crdPatternCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "crd-pattern",
		Short: "Check or work out the value of ADDITIONAL_ASO_CRDS",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("crd-pattern needs a subcommand: check or needed")
		},
	}
	cmd.AddCommand(checkPatternCommand(), neededPatternCommand())
	return cmd
}

func knownCRDs() string { return "of ASO " + asokinds.Known().Version }

func checkPatternCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATTERN",
		Short: "Find the entries of a pattern that would stop ASO",
		Long: `Find the entries of a pattern that match no CRD. One such entry stops ASO from starting.

Against the built-in table that is a warning, since your ASO may be newer.`,
		Example:           `  armguard crd-pattern check 'compute.azure.com/*;keyvault.azure.com/Vault'`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	crds := cmd.Flags().StringArray("crds", nil, "`FILE|DIR` with your ASO's CRDs; an entry that matches none is then an error")
	strict := cmd.Flags().Bool("strict", false, "make it an error against the built-in table too")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names, source, severity := crdpattern.Known(), knownCRDs(), rule.Warning
		if len(*crds) > 0 {
			var err error
			if names, err = offline.LoadCRDNames(*crds, cmd.InOrStdin()); err != nil {
				return err
			}
			source = "in " + strings.Join(*crds, ", ")
		}
		if len(*crds) > 0 || *strict {
			severity = rule.Error
		}

		pattern := crdpattern.Parse(args[0])
		misses := pattern.Misses(names)
		var out strings.Builder
		for _, miss := range misses {
			fmt.Fprintf(&out, "%s: %s\n", severity, printable.Text(miss.Describe(source)))
		}
		matched := slices.DeleteFunc(names, func(name string) bool { return !pattern.Matches(name) })
		fmt.Fprintf(&out, "the pattern matches %s %s\n", report.Count(len(matched), "CRD"), printable.Text(source))
		if _, err := fmt.Fprint(cmd.OutOrStdout(), out.String()); err != nil || len(misses) == 0 || severity != rule.Error {
			return err
		}
		return errFindings
	}
	return cmd
}

func neededPatternCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "needed [FILE|DIR|-]...",
		Short:   "Print the ASO kinds that manifests need beyond those that CAPZ installs",
		Example: `  export ADDITIONAL_ASO_CRDS=$(armguard crd-pattern needed clusters/)`,
	}
	in := addInput(cmd)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		set := in.load(cmd, paths)
		needed := set.NeededCRDs()
		// A mistyped kind would stop ASO, so it is pointed out.
		for _, miss := range crdpattern.Parse(needed).Misses(crdpattern.Known()) {
			complain(cmd, "warning: "+miss.Describe(knownCRDs()))
		}
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), printable.Text(needed)); err != nil || len(set.Unreadable) == 0 {
			return err
		}
		return errUsage
	}
	return cmd
}
