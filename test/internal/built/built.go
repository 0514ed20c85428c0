// Package built compiles the programs that a suite runs.
package built

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
)

// Programs builds main packages into a new folder, which the caller removes. It is for TestMain, and exits on failure.
func Programs(packages ...string) (dir string) {
	dir, err := os.MkdirTemp("", "armguard-built-")
	if err != nil {
		log.Fatal(err)
	}
	arguments := append([]string{"build", "-o", dir}, packages...)
	if out, err := exec.CommandContext(context.Background(), "go", arguments...).CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", errors.Join(err, os.RemoveAll(dir)), out)
	}
	return dir
}
