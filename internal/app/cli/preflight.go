package cli

import (
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/azure/verify"
	"github.com/capz-armguard/armguard/internal/run"
)

func preflightCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preflight [FILE|DIR|-]...",
		Short: "Validate manifests, then ask Azure whether what they depend on exists",
		Long: `Check manifests as validate does, then ask Azure whether their owners and references exist, and
whether their VM sizes are offered and fit the quota. It only reads, with your own login: the
AZURE_* variables of a service principal or workload identity, or else that of the Azure CLI.

Exit status: 0 no errors, 1 errors found, 2 bad usage, unreadable input or a failed login.`,
		Example: `  clusterctl generate cluster shop | armguard preflight -
  armguard preflight --from-cluster`,
	}
	v := addValidator(cmd)
	options := armclient.Options{Period: time.Hour}
	options.AddFlags(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		client, err := armclient.New(options, clock.RealClock{})
		if err != nil {
			return err
		}
		preflight := &verify.Preflight{Checker: &verify.Checker{Azure: client}, Progress: v.in.Progress}
		err = v.run(cmd, paths, run.Options{LookUp: preflight.Findings})
		if preflight.LoginProblem != nil {
			return preflight.LoginProblem
		}
		return err
	}
	return cmd
}
