// Command peak runs the command in its further arguments, and writes the nanoseconds and the KiB that it took to the
// file in its first. Linux counts a parent's memory into its child's peak, so the parent has to be as small as this.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	cmd := exec.CommandContext(context.Background(), os.Args[2], os.Args[3:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatalf("%s: %v", cmd, err)
	}
	took := time.Since(start)
	kibibytes := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		kibibytes >>= 10
	}
	if err := os.WriteFile(os.Args[1], fmt.Appendln(nil, took.Nanoseconds(), kibibytes), 0o600); err != nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
