package deployers

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// git runs without the user's configuration.
func git(ctx context.Context, dir, stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=true"}
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// commitAll makes a repository whose branch main has the revisions, and returns their commits.
func commitAll(ctx context.Context, dir string, revisions []files) ([]string, error) {
	if _, err := git(ctx, "", "", "init", "--quiet", "--template=", "--initial-branch=main", dir); err != nil {
		return nil, err
	}
	var stream strings.Builder
	for i, revision := range revisions {
		fmt.Fprintf(&stream, "commit refs/heads/main\nmark :%d\ncommitter test <test@example.com> %d +0000\ndata 0\ndeleteall\n", i+1, 1700000000+i)
		for _, name := range slices.Sorted(maps.Keys(revision)) {
			if !isPublished(name) {
				fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", name, len(revision[name]), revision[name])
			}
		}
		fmt.Fprintf(&stream, "\nget-mark :%d\n", i+1)
	}
	commits, err := git(ctx, dir, stream.String(), "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
	return strings.Fields(commits), err
}
