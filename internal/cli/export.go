package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/capz-armguard/armguard/internal/components"
	"github.com/capz-armguard/armguard/internal/crdpattern"
	"github.com/capz-armguard/armguard/internal/feature"
	"github.com/capz-armguard/armguard/internal/guarded"
	"github.com/capz-armguard/armguard/internal/object"
)

// releasedImage is set by the linker in a released binary.
var releasedImage = "armguard:dev"

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print manifests that are built into armguard",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("export needs a subcommand: template") },
	}
	cmd.AddCommand(templateCommand())
	return cmd
}

func templateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "template",
		Short:             "Print the manifests that install armguard, for GitOps",
		Example:           `  armguard export template --image "$IMAGE" --mode warn > armguard.yaml`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var o components.Options
	flags := cmd.Flags()
	flags.StringVarP(&o.Namespace, "namespace", "n", components.DefaultNamespace, "namespace to install into")
	flags.StringVar(&o.Image, "image", releasedImage, "the manager's image")
	flags.StringVar(&o.FeatureGates, "feature-gates", "", "the manager's feature gates, such as AzureLookup=false,RuntimeHooks=true")
	flags.StringVar(&o.CRDPattern, "crd-pattern", guarded.DefaultPattern(), "the kinds that the webhooks guard and that RBAC covers")
	mode, check := addMode(cmd), addPatternCheck(cmd)
	noValidate := flags.Bool("no-validate", false, "do not check --crd-pattern")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.Mode = mode.value
		if err := checkInstallation(o); err != nil {
			return err
		}
		if !*noValidate {
			if err := checkGuardedKinds(cmd, check, o.CRDPattern); err != nil {
				return err
			}
		}
		text, err := components.Render(o)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	}
	return cmd
}

// checkInstallation finds now what would stop the manager later.
func checkInstallation(o components.Options) error {
	managerFlags := pflag.NewFlagSet("manager", pflag.ContinueOnError)
	feature.AddFlag(managerFlags)
	if o.Image == "" {
		return errors.New("--image is empty")
	}
	return errors.Join(checkNamespace(o.Namespace), managerFlags.Set("feature-gates", o.FeatureGates))
}

func checkGuardedKinds(cmd *cobra.Command, check *patternCheck, pattern string) error {
	names, source, err := check.crdNames(cmd)
	if err != nil {
		return err
	}
	var out strings.Builder
	verdict := check.report(&out, crdpattern.Parse(pattern).Misses(append(names, guarded.CAPZNames()...)), source)
	if len(guarded.Parse(pattern).Among(object.JudgedCAPZKinds...)) == 0 {
		fmt.Fprintf(&out, "warning: none of CAPZ's kinds will be guarded; add %s/* to the pattern\n", object.CAPZGroup)
	}
	cmd.PrintErr(out.String())
	return verdict
}
