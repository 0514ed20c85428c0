package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/clock"

	"github.com/capz-armguard/armguard/internal/manifest"
	"github.com/capz-armguard/armguard/internal/object"
	"github.com/capz-armguard/armguard/internal/offline"
	"github.com/capz-armguard/armguard/internal/progress"
	"github.com/capz-armguard/armguard/internal/snapshot"
)

// input is the arguments and flags of every command that reads manifests.
type input struct {
	namespace   string
	fromCluster bool
	cluster     snapshot.Options
	// variables is nil without --substitute.
	variables manifest.Variables
	// progress is nil unless standard error is a terminal.
	progress *progress.Meter
}

func addInput(cmd *cobra.Command) *input {
	in := &input{}
	cmd.Flags().StringVarP(&in.namespace, "namespace", "n", "", `namespace of the objects that have none (default "default")`)
	cmd.Flags().BoolVar(&in.fromCluster, "from-cluster", false, "read a management cluster in place of files: all its namespaces, or that of --namespace")
	cmd.Flags().StringVar(&in.cluster.Kubeconfig, "kubeconfig", "", "kubeconfig `FILE` for --from-cluster")
	cmd.Flags().StringVar(&in.cluster.Context, "context", "", "kubeconfig context for --from-cluster")
	substitute := cmd.Flags().Bool("substitute", false, "fill ${VAR:=default} as clusterctl does, from the environment and clusterctl.yaml")
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if in.fromCluster && len(args) > 0 {
			return errors.New("--from-cluster takes no files")
		}
		if !in.fromCluster && len(args) == 0 {
			return errors.New(`no input: name files or folders, or "-" for standard input`)
		}
		if isTerminal(cmd.ErrOrStderr()) {
			in.progress = progress.New(cmd.ErrOrStderr(), clock.RealClock{})
		}
		var err error
		if in.namespace != "" {
			err = checkNamespace(in.namespace)
		}
		if err == nil && *substitute {
			in.variables, err = clusterctlVariables()
		}
		return err
	}
	return in
}

func checkNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("--namespace: %q is not a valid namespace name", name)
	}
	return nil
}

// load reads the inputs and says on stderr what it could not read. Input without any object counts as unreadable,
// so that a failed generator or a wrong folder cannot pass.
func (in *input) load(cmd *cobra.Command, paths []string) *offline.Set {
	if in.fromCluster {
		in.cluster.Namespace = in.namespace
		files, unreadable := snapshot.Take(cmd.Context(), in.cluster)
		return in.parse(cmd, files, unreadable)
	}
	set := in.loadOptional(cmd, paths)
	if set.Objects() == 0 && set.SkippedObjects == 0 && len(set.Unreadable) == 0 {
		names := strings.Join(paths, ", ")
		if names == "-" {
			names = manifest.StdinName
		}
		cause := "no Kubernetes objects found"
		if set.RenderHint != "" {
			cause += "; " + set.RenderHint
		}
		set.Unreadable = append(set.Unreadable, &manifest.Error{File: names, Cause: cause})
		complain(cmd, set.Unreadable[0].Error())
	}
	return set
}

// loadOptional is load for files that may be empty.
func (in *input) loadOptional(cmd *cobra.Command, paths []string) *offline.Set {
	files, unreadable := manifest.Read(paths, cmd.InOrStdin())
	if in.variables != nil {
		var unfilled []*manifest.Error
		files, unfilled = manifest.Substitute(files, in.variables)
		unreadable = append(unreadable, unfilled...)
	}
	return in.parse(cmd, files, unreadable)
}

func (in *input) parse(cmd *cobra.Command, files []manifest.File, unreadable []*manifest.Error) *offline.Set {
	set := offline.LoadFiles(files, unreadable, in.namespace, in.progress)
	for _, err := range set.Unreadable {
		complain(cmd, err.Error())
	}
	return set
}

// addPolicies puts the objects of --policy before the set's. A path without a policy is a mistake that would
// otherwise pass everything.
func (in *input) addPolicies(cmd *cobra.Command, set *offline.Set, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	policies := in.loadOptional(cmd, paths)
	if len(policies.Unreadable) == 0 && !slices.ContainsFunc(policies.Entries, func(entry *offline.Entry) bool {
		return object.KindOf(entry.Object) == object.PolicyKind
	}) {
		return fmt.Errorf("--policy: no ARMPolicy in %s", strings.Join(paths, ", "))
	}
	set.Prepend(policies)
	return nil
}
