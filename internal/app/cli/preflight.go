package cli

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/lookup"
)

const loginHelp = `It signs in as you: with the AZURE_* variables of a service principal or workload identity, or else
through the Azure CLI. The Reader role on the subscriptions is enough`

// login is the flags of a command that asks Azure.
type login struct{ options armclient.Options }

func addLogin(cmd *cobra.Command) *login {
	l := &login{options: armclient.Options{Period: time.Hour, IsOfUser: true}}
	l.options.AddFlags(cmd.Flags())
	return l
}

func (l *login) user(cmd *cobra.Command) (*lookup.User, error) {
	client, err := armclient.New(l.options, clock.RealClock{})
	if err != nil {
		return nil, err
	}
	return lookup.NewUser(cmd.Context(), client), nil
}

func preflightCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preflight [FILE|DIR|-]...",
		Short: "Validate manifests against what Azure says now, and have Azure validate their requests",
		Long: `Check manifests as validate does with a snapshot, but ask Azure for each answer. Then send each request to
Azure's own validation, and ask whether names that must be unique are free. Those two are POSTs that
change nothing, and carry no secret. That Azure has no objection does not prove that a request will succeed.

` + loginHelp + ` for all but some names.

Exit status: 0 no errors, 1 errors found, 2 bad usage, unreadable input or a failed login.`,
		Example: `  clusterctl generate cluster shop | armguard preflight -
  armguard preflight --read-only --from-cluster`,
	}
	v, azure := addValidator(cmd), addLogin(cmd)
	isReadOnly := cmd.Flags().Bool("read-only", false, "send nothing but GET, and so leave out Azure's own validation and the names")

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		azure.options.AllowsValidation = !*isReadOnly
		user, err := azure.user(cmd)
		if err != nil {
			return err
		}
		if v.in.Target.Facts = user; !*isReadOnly {
			v.in.Target.Validator = user
		}
		err = v.run(cmd, paths)
		if failed := user.LoginErr(); failed != nil {
			return failed
		}
		reportTally(cmd, user.Tally())
		return err
	}
	return cmd
}

// reportTally says how little a pass shows.
func reportTally(cmd *cobra.Command, tally lookup.Tally) {
	if len(tally.Validated) > 0 {
		complain(cmd, fmt.Sprintf("Azure's own validation has seen %d of the requests; it tries only some checks, so a pass does not prove that one will succeed", len(tally.Validated)))
	}
	counts := map[string]int{}
	for _, reason := range tally.LeftOut {
		counts[reason]++
	}
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		complain(cmd, fmt.Sprintf("Azure's own validation has not seen %d of the requests, since for each %s", counts[reason], reason))
	}
}
