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

// Build makes a folder in dir with the release's source, and returns the binary. root is the repository.
func Build(ctx context.Context, root, dir string) (string, error) {
	const script = `mkdir "$2" && git -C "$0" archive "$1" | tar -x -C "$2" && CGO_ENABLED=0 go -C "$2" build -trimpath -o armguard .`
	source := filepath.Join(dir, Commit)
	if out, err := exec.CommandContext(ctx, "sh", "-c", script, root, Commit, source).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", Commit, err, out)
	}
	return filepath.Join(source, "armguard"), nil
}
