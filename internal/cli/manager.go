package cli

import (
	"github.com/spf13/cobra"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/capz-armguard/armguard/internal/catalog"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/manager"
)

func managerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "manager",
		Short: "Serve the admission webhooks in a management cluster",
		Args:  cobra.NoArgs,
	}
	options := manager.AddFlags(cmd.Flags())
	mode := addMode(cmd)
	gates := feature.AddFlag(cmd.Flags())

	cmd.RunE = func(*cobra.Command, []string) error {
		judge, err := engine.New(catalog.Rules(), gates())
		if err != nil {
			return err
		}
		options.WarnOnly = mode.value == "warn"
		return manager.Run(ctrl.SetupSignalHandler(), options, judge)
	}
	return cmd
}

func addMode(cmd *cobra.Command) *choice {
	return addChoice(cmd, "mode", "", "whether errors deny a request or only warn", "enforce", "warn")
}
