package cli_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/capz-armguard/armguard/internal/app/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"armguard": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs testdata/*.txtar. Each starts with a copy of examples/shop.yaml in its folder.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			repository, err := filepath.Abs(root)
			env.Setenv("REPOSITORY", repository)
			shop, readErr := os.ReadFile(filepath.Join(root, "examples", "shop.yaml"))
			return errors.Join(err, readErr, os.WriteFile(filepath.Join(env.WorkDir, "shop.yaml"), shop, 0o600))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// status runs "status N COMMAND..." and fails unless the command exits with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s, want %s", got, args[0])
	}
}
