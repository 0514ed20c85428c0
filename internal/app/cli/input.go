package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/config"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/base/progress"
	"github.com/capz-armguard/armguard/internal/base/wildcard"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph/object"
	"github.com/capz-armguard/armguard/internal/live/snapshot"
	"github.com/capz-armguard/armguard/internal/plan"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/kustomize"
	"github.com/capz-armguard/armguard/internal/source/load"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/source/render"
	"github.com/capz-armguard/armguard/internal/source/repo"
	"github.com/capz-armguard/armguard/internal/target"
	"github.com/capz-armguard/armguard/internal/target/crdpattern"
	"github.com/capz-armguard/armguard/internal/target/crdschema"
)

// input is the arguments and flags of every command that reads manifests.
type input struct {
	namespace   string
	fromCluster bool
	// compares is set for a command that takes files beside a cluster, and has a default for them.
	compares bool
	cluster  snapshot.Options
	crdPaths []string
	// definitions are those of --crds, and for --from-cluster the installed ones.
	definitions crdschema.Definitions
	substitutes bool
	// variables is nil if there are none.
	variables  manifest.Variables
	configName string
	config     *config.Config
	// isExcluded picks the files and folders that are not searched, by their absolute path.
	isExcluded    func(path string) bool
	stdinName     string
	noRender      bool
	renderTimeout time.Duration
	limiter       *render.Limiter
	builds        *kustomize.Builds
	revisions     map[revisionKey]*repo.Repository
	sources       sources
	// progress is nil unless standard error is a terminal.
	progress *progress.Meter
}

func addInput(cmd *cobra.Command) *input {
	in := &input{builds: &kustomize.Builds{}, revisions: map[revisionKey]*repo.Repository{}}
	cmd.Flags().StringVarP(&in.namespace, "namespace", "n", "", `namespace of the objects that have none (default "default")`)
	cmd.Flags().BoolVar(&in.fromCluster, "from-cluster", false, "read a management cluster in place of files: all its namespaces, or that of --namespace")
	cmd.Flags().StringVar(&in.cluster.Kubeconfig, "kubeconfig", "", "kubeconfig `FILE` for --from-cluster")
	cmd.Flags().StringVar(&in.cluster.Context, "context", "", "kubeconfig context for --from-cluster")
	cmd.Flags().StringArrayVar(&in.crdPaths, "crds", nil, "`FILE|DIR` with the CRDs of your ASO, CAPZ and Cluster API, to use in place of the built-in ones; may be repeated")
	cmd.Flags().BoolVar(&in.substitutes, "substitute", false, "fill ${VAR:=default} as clusterctl does, from the environment and clusterctl.yaml")
	cmd.Flags().StringVar(&in.stdinName, "stdin-filename", "", "the `NAME` that standard input has in findings")
	cmd.Flags().BoolVar(&in.noRender, "no-render", false, "read kustomizations' and charts' files as they are")
	cmd.Flags().DurationVar(&in.renderTimeout, "render-timeout", 10*time.Second, "how long one kustomization or chart may take")
	cmd.Flags().StringVar(&in.configName, "config", "", "the `FILE` to use in place of "+config.FileName+`, or "" for none`)
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
	cmd.Args = func(_ *cobra.Command, args []string) error { return in.prepare(cmd, args) }
	return in
}

// prepare checks the arguments, sets the process up, and reads the configuration and the CRDs.
func (in *input) prepare(cmd *cobra.Command, args []string) error {
	if err := in.checkUsage(args); err != nil {
		return err
	}
	in.limiter = render.NewLimiter(in.renderTimeout)
	limitMemory(cmd, in.limiter.Running)
	ctrl.SetLogger(logr.Discard()) // Cluster API's webhooks log through it.
	if !in.fromCluster || in.compares {
		silenceLibraries()
	}
	if isTerminal(cmd.ErrOrStderr()) {
		in.progress = progress.New(cmd.ErrOrStderr(), clock.RealClock{})
	}
	if !cmd.Flags().Changed("config") {
		in.configName = config.Find()
	}
	if err := in.loadConfig(cmd); err != nil {
		return err
	}
	in.isExcluded = in.config.Excludes
	if err := in.loadVariables(); err != nil {
		return err
	}
	if err := in.loadSources(cmd, args); err != nil {
		return err
	}
	return in.loadCRDs(cmd, args)
}

func (in *input) checkUsage(args []string) error {
	switch {
	case !in.compares && in.fromCluster && len(args) > 0:
		return errors.New("--from-cluster takes no files")
	case !in.compares && !in.fromCluster && len(args) == 0:
		return errors.New(`no input: name files or folders, or "-" for standard input`)
	case in.stdinName != "" && !slices.Contains(args, "-"):
		return errors.New(`--stdin-filename needs "-" among the inputs`)
	case in.namespace != "":
		return checkNamespace(in.namespace)
	}
	return nil
}

func (in *input) loadConfig(cmd *cobra.Command) error {
	if in.configName == "" {
		in.config = &config.Config{}
		return nil
	}
	var err error
	in.config, err = config.Read(in.configName)
	if in.config != nil {
		for _, warning := range in.config.Warnings {
			complain(cmd, "warning: "+warning.Error())
		}
	}
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			complain(cmd, strings.TrimSpace(line))
		}
		return errUsage
	}
	return nil
}

// flagOr returns a flag's value if it is on the command line, even if it is empty, and otherwise the configured one.
func flagOr[T any](cmd *cobra.Command, flag string, value, configured T) T {
	if cmd.Flags().Changed(flag) {
		return value
	}
	return configured
}

// checkStdin refuses to read standard input twice.
func checkStdin(inputPaths []string, flag string, flagPaths []string) error {
	if slices.Contains(inputPaths, "-") && slices.Contains(flagPaths, "-") {
		return fmt.Errorf("standard input cannot be both the input and %s", flag)
	}
	return nil
}

func (in *input) loadCRDs(cmd *cobra.Command, paths []string) (err error) {
	if len(in.crdPaths) == 0 {
		return nil
	}
	if err := checkStdin(paths, "--crds", in.crdPaths); err != nil {
		return err
	}
	if in.definitions, err = load.Definitions(cmd.Context(), in.crdPaths, cmd.InOrStdin()); err != nil {
		return fmt.Errorf("--crds: %w", err)
	}
	return nil
}

func checkNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("--namespace: %q is not a valid namespace name", name)
	}
	return nil
}

// load reads the inputs and says on stderr what it could not read. Input with nothing for Kubernetes in it counts as
// unreadable, so that a failed generator or a wrong folder cannot pass.
func (in *input) load(cmd *cobra.Command, paths []string) (*load.Set, error) {
	if in.fromCluster {
		return in.loadCluster(cmd)
	}
	set, err := in.loadFiles(cmd, paths, false)
	if err != nil || !set.IsEmpty() {
		return set, err
	}
	names := strings.Join(paths, ", ")
	if names == "-" {
		names = cmp.Or(in.stdinName, manifest.StdinName)
	}
	set.Unreadable = []*manifest.Error{{File: names, Cause: "no Kubernetes objects found"}}
	complain(cmd, set.Unreadable[0].Error())
	return set, nil
}

func (in *input) loadCluster(cmd *cobra.Command) (*load.Set, error) {
	files, unreadable := in.takeSnapshot(cmd)
	return in.decodeStored(cmd, files, unreadable)
}

func (in *input) takeSnapshot(cmd *cobra.Command) (files []manifest.File, unreadable []*manifest.Error) {
	in.cluster.Namespace = in.namespace
	items, installed := snapshot.Take(cmd.Context(), in.cluster)
	maps.Copy(installed, in.definitions)
	in.definitions = installed
	for _, item := range items {
		if item.Err != nil {
			unreadable = append(unreadable, &manifest.Error{File: item.Name, Cause: item.Err.Error()})
		} else {
			files = append(files, manifest.File{Name: item.Name, Text: item.YAML, Named: true})
		}
	}
	return files, unreadable
}

func (in *input) loadOptions(isStored bool) load.Options {
	options := load.Options{Namespace: in.namespace, Stored: isStored, Definitions: in.definitions, Progress: in.progress}
	if !isStored {
		options.Variables = in.variables
		options.Substitutes = in.substitutes
		options.Subscriptions = in.config.Subscriptions
	}
	return options
}

// decode leaves out the stand-ins for what was not rendered and is known to make nothing in Azure.
func (in *input) decode(ctx context.Context, input render.Result, unreadable []*manifest.Error, isStored bool) (*load.Set, error) {
	set, err := load.Rendered(ctx, input, in.loadOptions(isStored))
	if err != nil {
		return nil, err
	}
	set.Unreadable = slices.Concat(unreadable, set.Unreadable)
	if len(in.config.Unrelated) == 0 {
		return set, nil
	}
	isUnrelated := func(obj object.Object) bool { return wildcard.MatchAny(in.config.Unrelated, plan.Address(obj)) }
	return set.Without(func(entry *load.Entry) bool {
		isSource := entry.Text.Unread != nil && entry.Text.Unread.Source != nil
		return isSource && (isUnrelated(entry.Object) || entry.Root.IsDeployed() && isUnrelated(entry.Root.Deployer()) || entry.Root.IsOfSet(in.config.Unrelated))
	}), nil
}

// decodeStored is for what a cluster holds, and says on stderr what could not be read.
func (in *input) decodeStored(cmd *cobra.Command, files []manifest.File, unreadable []*manifest.Error) (*load.Set, error) {
	set, err := in.decode(cmd.Context(), render.Result{Loose: files}, unreadable, true)
	if err == nil {
		reportUnreadable(cmd, set.Unreadable)
	}
	return set, err
}

func reportUnreadable(cmd *cobra.Command, unreadable []*manifest.Error) {
	for _, err := range unreadable {
		complain(cmd, err.Error())
	}
}

// withPolicies puts the objects of --policy before the set's. A path without a policy is a mistake that would
// otherwise pass everything.
func (in *input) withPolicies(cmd *cobra.Command, set *load.Set, paths []string) (*load.Set, error) {
	if len(paths) == 0 {
		return set, nil
	}
	policies, err := in.loadFiles(cmd, paths, false)
	if err != nil {
		return nil, err
	}
	hasPolicy := slices.ContainsFunc(policies.Entries, func(entry *load.Entry) bool { return object.KindOf(entry.Object) == object.PolicyKind })
	if !hasPolicy && len(policies.Unreadable) == 0 {
		return nil, fmt.Errorf("--policy: no ARMPolicy in %s", strings.Join(paths, ", "))
	}
	return load.Join(policies.AsLoose(), set), nil
}

func (in *input) driver(rules *check.Engine, gates feature.Gates, pattern string) *run.Driver {
	to := &target.Target{Gates: gates, Definitions: in.definitions, AdditionalCRDs: crdpattern.Parse(pattern)}
	return &run.Driver{Engine: rules, Target: to, Progress: in.progress}
}

// list lists the set's Azure resources, and warns on stderr of what makes the list incomplete.
func (in *input) list(cmd *cobra.Command, set *load.Set, gates feature.Gates, policies ...*object.Policy) (*run.Listing, error) {
	gaps, err := check.New(catalog.Gaps())
	if err != nil {
		return nil, err
	}
	listing, err := in.driver(gaps, gates, "").Resources(cmd.Context(), set, run.Options{Policies: policies})
	if err != nil {
		return nil, err
	}
	for _, verdict := range listing.Verdicts {
		for _, f := range verdict.Decisions {
			place := output.Place{Object: output.ObjectOf(verdict.Object), Field: f.Path.String()}
			complain(cmd, fmt.Sprintf("warning: %s: %s", place.Subject(), f.Message()))
		}
	}
	return listing, nil
}
