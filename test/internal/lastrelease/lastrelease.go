// Package lastrelease builds the last release of armguard from the repository's history.
package lastrelease

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

// Commit is that release.
const Commit = "dee0109"

// Extract makes a folder in dir with the release's source, and returns it. root is the repository.
func Extract(ctx context.Context, root, dir string) (string, error) {
	source := filepath.Join(dir, Commit)
	return source, run(ctx, `mkdir "$2" && git -C "$0" archive "$1" | tar -x -C "$2"`, root, Commit, source)
}

// Build is Extract, and returns the binary.
func Build(ctx context.Context, root, dir string) (string, error) {
	source, err := Extract(ctx, root, dir)
	if err != nil {
		return "", err
	}
	return filepath.Join(source, "armguard"), run(ctx, `CGO_ENABLED=0 go -C "$0" build -trimpath -o armguard .`, source)
}

func run(ctx context.Context, script string, args ...string) error {
	if out, err := exec.CommandContext(ctx, "sh", append([]string{"-c", script}, args...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", Commit, err, out)
	}
	return nil
}
