package cli_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/testkit/fakehost"
)

// TestSourceScripts runs testdata/sources/*.txtar. Each has two servers on loopback, for its folders "server" and
// "other". SERVER and OTHER stand for their addresses, in its files and as variables.
func TestSourceScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join("testdata", "sources"),
		Setup: startServers,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "replace": replace, "commit": commit, "group": writeGroup, "requests": requests,
		},
	})
}

func startServers(env *testscript.Env) error {
	var addresses []string
	for _, name := range []string{"SERVER", "OTHER"} {
		host := fakehost.Start(filepath.Join(env.WorkDir, strings.ToLower(name)))
		env.Defer(host.Close)
		env.Values[name] = host
		env.Setenv(name, host.Address())
		addresses = append(addresses, name, host.Address())
	}
	env.Setenv(remote.CacheVariable, filepath.Join(env.WorkDir, "cache"))
	env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		env.Setenv("GIT_"+role+"_NAME", "test")
		env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	repository, absErr := filepath.Abs(root)
	env.Setenv("REPOSITORY", repository)
	return errors.Join(absErr, filepath.WalkDir(env.WorkDir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(name)
		return errors.Join(err, os.WriteFile(name, []byte(strings.NewReplacer(addresses...).Replace(string(text))), 0o600))
	}))
}

// replace runs "replace FILE OLD NEW", and fails unless the file has that text.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o600))
}

// commit runs "commit DIR [TAG]", which commits all of a folder, and first makes it a repository if it is none.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	git := func(words ...string) { ts.Check(ts.Exec("git", append([]string{"-C", args[0]}, words...)...)) }
	if _, err := os.Stat(ts.MkAbs(filepath.Join(args[0], ".git"))); err != nil {
		git("init", "--quiet", "--initial-branch", "main")
	}
	git("add", "--all")
	git("commit", "--quiet", "--allow-empty", "--message", "change")
	if len(args) > 1 {
		git("tag", "--force", "--annotate", "--message", "release", args[1])
	}
}

// writeGroup runs "group FILE...", which writes a ResourceGroup that is named after each file.
func writeGroup(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		text := fmt.Appendf(nil, `apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: %s, namespace: team}
spec: {location: westeurope}
`, strings.TrimSuffix(filepath.Base(name), ".yaml"))
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(name)), 0o700))
		ts.Check(os.WriteFile(ts.MkAbs(name), text, 0o600))
	}
}

// requests runs "requests SERVER|OTHER", which prints those that a server has had since it was last run.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	fmt.Fprint(ts.Stdout(), strings.Join(ts.Value(args[0]).(*fakehost.Host).TakeRequests(), "\n"))
}
