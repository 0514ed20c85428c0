package cli

import (
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/azure"
	"github.com/capz-armguard/armguard/internal/lookup"
	"github.com/capz-armguard/armguard/internal/offline"
)

func preflightCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preflight [FILE|DIR|-]...",
		Short: "Judge manifests, then ask Azure whether what they depend on exists",
		Long: `Judge manifests as validate does, then ask Azure whether their owners and references exist, and
whether their VM sizes are offered and fit the quota. It only reads, with your own login: the
AZURE_* variables of a service principal or workload identity, or else that of the Azure CLI.

Exit status: 0 no errors, 1 errors found, 2 bad usage, unreadable input or a failed login.`,
		Example: `  clusterctl generate cluster shop | armguard preflight -
  armguard preflight --from-cluster`,
	}
	v := addJudging(cmd)
	options := azure.Options{Period: time.Hour}
	options.AddFlags(cmd.Flags())

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		client, err := azure.New(options, clock.RealClock{})
		if err != nil {
			return err
		}
		preflight := &lookup.Preflight{Checker: &lookup.Checker{Azure: client}, Progress: v.in.progress}
		if err = v.run(cmd, paths, offline.Options{More: preflight.Findings}); preflight.LoginProblem != nil {
			return preflight.LoginProblem
		}
		return err
	}
	return cmd
}
