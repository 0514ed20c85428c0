// Command argocd runs one of the parts of Argo CD that deploy, or the Redis that they share. Argo CD's own program also
// holds its server, its client and its notifications, which take long to compile.
package main

import (
	"os"

	"github.com/alicebob/miniredis/v2"
	applications "github.com/argoproj/argo-cd/v3/cmd/argocd-application-controller/commands"
	sets "github.com/argoproj/argo-cd/v3/cmd/argocd-applicationset-controller/commands"
	commits "github.com/argoproj/argo-cd/v3/cmd/argocd-commit-server/commands"
	repositories "github.com/argoproj/argo-cd/v3/cmd/argocd-repo-server/commands"
	"github.com/spf13/cobra"
)

func main() {
	root := &cobra.Command{Use: "argocd", SilenceUsage: true}
	root.AddCommand(applications.NewCommand(), sets.NewCommand(), repositories.NewCommand(), commits.NewCommand())
	root.AddCommand(&cobra.Command{Use: "redis ADDRESS", Args: cobra.ExactArgs(1), RunE: serveRedis})
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func serveRedis(_ *cobra.Command, args []string) error {
	if err := miniredis.NewMiniRedis().StartAddr(args[0]); err != nil {
		return err
	}
	select {}
}
