package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/check"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// snapshotter is the flags and the work of `armguard snapshot`.
type snapshotter struct {
	in                     *input
	azure                  *login
	output                 string
	subscriptions, regions []string
}

func snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "snapshot [FILE|DIR|-]...",
		Short: "Write down what Azure says of the subscriptions that manifests go to",
		Long: `Ask Azure about the subscriptions and regions of some manifests, and write its answers to a file. With that as
--azure, validate and plan need no credential. It sends nothing but GET, and the file holds no secret.
The file is written whole or not at all. What you may not read is noted in it, and later shows as not checked.

` + loginHelp + `.

Exit status: 0 written, 2 bad usage, unreadable input, a failed login, or no answer from Azure.`,
		Example: `  armguard snapshot --output azure/snapshot.json .
  armguard validate --azure azure/snapshot.json .`,
	}
	s, flags := &snapshotter{in: addInput(cmd).withGates(cmd), azure: addLogin(cmd)}, cmd.Flags()
	flags.StringVarP(&s.output, "output", "o", "-", "the `FILE` to write, or - for standard output")
	flags.StringArrayVar(&s.subscriptions, "subscription", nil, "the `ID` of one to ask about beside the input's; may be repeated")
	flags.StringArrayVar(&s.regions, "region", nil, "the `NAME` of one to ask about beside the input's, in every subscription; may be repeated")
	cmd.RunE = s.run
	return cmd
}

func (s *snapshotter) checkUsage() error {
	if i := slices.IndexFunc(s.subscriptions, func(id string) bool { return !armid.IsGUID(id) }); i >= 0 {
		return fmt.Errorf("--subscription: %.100q is no GUID", s.subscriptions[i])
	}
	if i := slices.IndexFunc(s.regions, func(name string) bool { return facts.Plain(name) == "" }); i >= 0 {
		return fmt.Errorf("--region: %.100q is no name of one", s.regions[i])
	}
	if s.output != "-" && filepath.Ext(s.output) != ".json" {
		return fmt.Errorf("--output: %.300q must be a file that ends in .json, or -", s.output)
	}
	return nil
}

func (s *snapshotter) run(cmd *cobra.Command, paths []string) error {
	if err := s.checkUsage(); err != nil {
		return err
	}
	set, err := s.in.Load(cmd.Context(), paths)
	if err != nil {
		return err
	} else if len(set.Unreadable) > 0 {
		return errUsage // The snapshot would lack what those files need.
	}
	user, err := s.azure.user(cmd)
	if err != nil {
		return err
	}
	// The oldest answer counts.
	recorder, taken := &facts.Recorder{Source: user}, time.Now()
	s.in.Target.Facts = recorder
	s.in.Target.SetAzurePolicy(nil, azurepolicy.Options{})
	driver, err := s.in.driver(catalog.Asking(), check.Settings{})
	if err != nil {
		return err
	}
	reach, err := driver.Explore(cmd.Context(), set, run.Options{Stored: s.in.FromCluster})
	if err != nil {
		return err
	}
	if err := s.survey(cmd, driver, reach, recorder); err != nil {
		return fmt.Errorf("no snapshot was written, since %w", cmp.Or(user.LoginErr(), err))
	}
	text, err := recorder.Snapshot(taken, redact.Answer)
	if err != nil {
		return err
	}
	return s.write(cmd, text)
}

func (s *snapshotter) survey(cmd *cobra.Command, driver *run.Driver, reach *run.Reach, recorder *facts.Recorder) error {
	const mostNames = 3
	if len(reach.Unplaced) > 0 {
		complain(cmd, "warning: the input does not show the subscription of "+printable.Few(sets.List(reach.Unplaced), mostNames)+"; add it to the setting subscriptions")
	}
	for _, id := range s.subscriptions {
		reach.In(id)
	}
	if len(reach.Subscriptions) == 0 {
		return errors.New("the input names no subscription; give one with --subscription, or in the setting subscriptions")
	}
	for i, id := range slices.Sorted(maps.Keys(reach.Subscriptions)) {
		if err := checkAnswered(recorder); err != nil {
			return err
		}
		for _, name := range s.regions {
			reach.In(id).Regions.Insert(facts.Plain(name))
		}
		complain(cmd, fmt.Sprintf("asking about the subscription %s (%d of %d)", id, i+1, len(reach.Subscriptions)))
		if err := driver.Survey(cmd.Context(), id, reach.In(id)); err != nil {
			return err
		}
	}
	if paths, _ := recorder.Unanswered(facts.Forbidden); len(paths) > 0 {
		complain(cmd, "warning: you may not read "+printable.Few(paths, mostNames)+", so what rests on that will not be checked; it takes the Reader role on the subscription")
	}
	return checkAnswered(recorder)
}

// checkAnswered keeps a bad day at Azure from replacing a good snapshot.
func checkAnswered(recorder *facts.Recorder) error {
	if paths, problem := recorder.Unanswered(facts.NoCredential, facts.Throttled, facts.Unavailable); problem != nil {
		return fmt.Errorf("there is no answer for %s: %w", paths[0], problem)
	}
	return nil
}

func (s *snapshotter) write(cmd *cobra.Command, text []byte) error {
	if s.output == "-" {
		_, err := cmd.OutOrStdout().Write(text)
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.output), 0o755); err != nil {
		return err
	}
	if err := atomicwriter.WriteFile(s.output, text, 0o644); err != nil {
		return err
	}
	complain(cmd, fmt.Sprintf("wrote %s, of %d KiB", s.output, (len(text)+1023)/1024))
	return nil
}
