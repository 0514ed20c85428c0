package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/run"
)

func roleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "role [FILE|DIR|-]...",
		Short: "Print the least custom role that each credential needs for manifests",
		Long: `Print the custom role with which CAPZ and ASO can create, change and delete what some manifests describe, and
no more. Each credential has one, as a JSON object that "az role definition create" takes. It needs no network.`,
		Example: `  armguard export role clusters/shop.yaml > role.json
  armguard export role --credential team-a/azure . > role.json
  az role definition create --role-definition @role.json`,
	}
	in := addInput(cmd).withGates(cmd)
	only := cmd.Flags().String("credential", "", "the `NAMESPACE/NAME` of the only AzureClusterIdentity or Secret to print the role of")
	cmd.Flags().StringArray("policy", nil, "`FILE|DIR` with ARMPolicies and Namespaces, which may narrow the scope of a machine's role; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		set, _, err := in.LoadUpdate(cmd.Context(), paths)
		if err != nil {
			return err
		} else if len(set.Unreadable) > 0 {
			return errUsage // A role that lacks an action fails much later.
		}
		gaps, err := in.driver(catalog.Gaps(), check.Settings{})
		if err != nil {
			return err
		}
		roles, verdicts, err := gaps.Roles(cmd.Context(), set, run.Options{Stored: in.options.FromCluster})
		if err != nil {
			return err
		}
		warnOfGaps(cmd, verdicts)
		if roles, err = rolesOf(roles, *only); err != nil {
			return err
		}
		return writeRoles(cmd, roles)
	}
	return cmd
}

// rolesOf picks those of a credential, or for "" all.
func rolesOf(roles []run.Role, credential string) ([]run.Role, error) {
	if len(roles) == 0 {
		return nil, errors.New("the input makes nothing in Azure, so it needs no role")
	}
	var names []string
	picked := slices.DeleteFunc(roles, func(role run.Role) bool {
		names = append(names, role.Credential.Namespace+"/"+role.Credential.Name)
		return credential != "" && credential != names[len(names)-1]
	})
	if len(picked) == 0 {
		return nil, fmt.Errorf("--credential: the input uses no %.300q, but %s", credential, strings.Join(names, ", "))
	}
	return picked, nil
}

func writeRoles(cmd *cobra.Command, roles []run.Role) error {
	if len(roles) > 1 {
		complain(cmd, fmt.Sprintf("there are %d credentials, and the Azure CLI takes one role at a time; pick one with --credential", len(roles)))
	}
	for _, role := range roles {
		if slices.Contains(role.Subscriptions, request.UnknownSubscription) {
			complain(cmd, fmt.Sprintf("warning: the input does not show a subscription of %s; put it in the place of %s", role.Credential, request.UnknownSubscription))
		}
		if err := output.WriteJSON(cmd.OutOrStdout(), output.NewRole(role)); err != nil {
			return err
		}
	}
	return nil
}
