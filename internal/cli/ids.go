package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/report"
)

func idsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ids [FILE|DIR|-]...",
		Short: "List the Azure resources that manifests create, refer to or are owned by",
		Long: `List the Azure resources that manifests create, refer to or are owned by, with their ARM IDs.
An ID that cannot be known yet is never guessed: the reason stands in its place.`,
		Example: `  armguard ids --output tree clusters/
  armguard ids --output terraform shop.yaml > imports.tf`,
	}
	in := addInput(cmd)
	output := addChoice(cmd, "output", "o", "output format", "table", "tree", "json", "terraform")
	gates := feature.AddFlag(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		set := in.load(cmd, paths)
		result, err := offline.Inventory(cmd.Context(), set, gates())
		if err != nil {
			return err
		}
		// These are the faults that make the list incomplete: an object or a field was passed over.
		for _, entry := range set.Entries {
			if i := slices.IndexFunc(entry.Found, offline.HidesInput); i >= 0 {
				complain(cmd, fmt.Sprintf("warning: %s, %s: %s", report.ObjectOf(entry.Object), entry.Found[i].Path, entry.Found[i].Message()))
			}
		}
		switch out := cmd.OutOrStdout(); output.value {
		case "tree":
			err = result.WriteTree(out)
		case "json":
			err = report.WriteJSON(out, result)
		case "terraform":
			err = result.WriteTerraform(out)
		default:
			err = result.WriteTable(out)
		}
		if err == nil && len(set.Unreadable) > 0 {
			return errUsage
		}
		return err
	}
	return cmd
}
