package cli

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/base/suggest"
	"github.com/capz-armguard/armguard/internal/check/rule"
)

func rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or explain one",
		Args:  cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return catalog.IDs(catalog.Rules()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			rules := catalog.Rules()
			if len(args) == 0 {
				return listRules(cmd.OutOrStdout(), rules)
			}
			ids := catalog.IDs(rules)
			i := slices.Index(ids, args[0])
			if i < 0 {
				return fmt.Errorf("there is no rule %q; %s", args[0], suggest.DidYouMean(args[0], ids, "`armguard rules` lists them"))
			}
			r := rules[i]
			text := fmt.Sprintf("%s (%s)\n\n%s\n\n%s\n\n%s", r.ID, r.Severity, r.Summary, r.Doc, r.Reach())
			_, err := fmt.Fprintln(cmd.OutOrStdout(), wordwrap.WrapString(text, 100))
			return err
		},
	}
}

func listRules(w io.Writer, rules []rule.Rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSEVERITY\tWHAT MUST HOLD")
	for _, r := range rules {
		fmt.Fprintf(table, "%s\t%s\t%s\n", r.ID, r.Severity, r.Summary)
	}
	return table.Flush()
}
