// Package limits runs the real binary on huge and hostile input, under a cap on memory and processor time.
package limits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/manifest"
)

// caps are several times what any case takes, and less than it would if it were quadratic. Processor time does not
// depend on what else the machine is doing.
const caps = "ulimit -d 1048576 && ulimit -t 15"

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "armguard-limits-")
	if err != nil {
		log.Fatal(err)
	}
	binary = filepath.Join(dir, "armguard")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", errors.Join(err, os.RemoveAll(dir)), out)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// capped returns the exit status and the last line of each output.
func capped(t *testing.T, stdin io.Reader, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", caps + ` && exec "$0" "$@"`, binary}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = stdin, &stdout, &stderr, []string{"GOMAXPROCS=2"}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	t.Logf("took %v", cmd.ProcessState.UserTime())
	lastLine := func(text string) string {
		text = strings.TrimSpace(text)
		return text[strings.LastIndexByte(text, '\n')+1:]
	}
	return fmt.Sprintf("%v\n%s\n%s", cmd.ProcessState, lastLine(stdout.String()), lastLine(stderr.String()))
}

// times joins n texts.
func times(n int, text func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(text(i))
	}
	return all.String()
}

// repeat is times for a text in which "#" stands for the number.
func repeat(n int, text string) string {
	return times(n, func(i int) string { return strings.ReplaceAll(text, "#", fmt.Sprint(i)) })
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestInputPastALimitIsRefused(t *testing.T) {
	const aso = "apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nspec:\n"
	bomb := aso + "  a0: &a0 [x, x, x, x, x, x, x, x]\n" + times(5, func(i int) string {
		return fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	})
	for name, c := range map[string]struct{ input, want string }{
		"a large document":    {"a: [" + strings.Repeat("1,", manifest.MaxDocumentSize) + "]", "<stdin>:1: the document is larger than 16 MiB"},
		"deep lists":          {"a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "nested more than 200 deep"},
		"endless nesting":     {strings.Repeat(`{"a":`, 1<<20), "exceeded max depth"},
		"many small bombs":    {strings.Repeat("---\n"+bomb, 1000), "aliases expand to more than"},
		"a long aliased text": {aso + "  a: &a " + strings.Repeat("x", 1<<20) + "\n  b: [" + strings.Repeat("*a,", 100_000) + "]", "aliases expand to more than 500000"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(capped(t, strings.NewReader(c.input), "validate", "-")).To(And(HavePrefix("exit status 2"), ContainSubstring(c.want)))
		})
	}

	g, huge := NewWithT(t), filepath.Join(t.TempDir(), "huge.yaml")
	g.Expect(errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, 8<<30))).To(Succeed())
	g.Expect(capped(t, nil, "validate", huge)).To(HaveSuffix("huge.yaml: larger than 256 MiB; split it into several files"))
	g.Expect(capped(t, endless{}, "validate", "-")).To(HaveSuffix("<stdin>: larger than 256 MiB; split it into several files"))
}
