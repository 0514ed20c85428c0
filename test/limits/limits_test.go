// Package limits runs the real binary on huge and hostile input, under a cap on memory and processor time.
package limits

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/test/internal/built"
)

// processorCap is several times what any case takes. Processor time does not depend on what else the machine is doing.
const processorCap = "ulimit -t 40"

// memoryLimit is what the manual promises for any input.
const memoryLimit = 1 << 30

var binary, peak string

func TestMain(m *testing.M) {
	dir := built.Programs("../..", "../internal/peak")
	defer os.RemoveAll(dir)
	binary, peak = filepath.Join(dir, "armguard"), filepath.Join(dir, "peak")
	m.Run()
}

// outcome is how one run of the binary went.
type outcome struct {
	// text is the exit status and the last line of each output.
	text      string
	processor time.Duration
	memory    int64
}

// run also asserts that the binary kept to its memory.
func run(t *testing.T, stdin io.Reader, args ...string) outcome {
	t.Helper()
	result := measure(t, stdin, args...)
	NewWithT(t).Expect(result.memory).To(BeNumerically("<", memoryLimit))
	return result
}

func measure(t *testing.T, stdin io.Reader, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	figures := filepath.Join(t.TempDir(), "figures")
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", processorCap + ` && exec "$0" "$@"`, peak, figures, binary}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = stdin, &stdout, &stderr, []string{"GOMAXPROCS=2"}
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	lastLine := func(text string) string {
		text = strings.TrimSpace(text)
		return text[strings.LastIndexByte(text, '\n')+1:]
	}
	state := cmd.ProcessState
	result := outcome{
		text:      fmt.Sprintf("%v\n%s\n%s", state, lastLine(stdout.String()), lastLine(stderr.String())),
		processor: state.UserTime(),
	}
	g := NewWithT(t)
	text, err := os.ReadFile(figures)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fmt.Sscan(string(text), new(time.Duration), &result.memory)).To(Equal(2))
	result.memory <<= 10
	return result
}

func capped(t *testing.T, stdin io.Reader, args ...string) string {
	t.Helper()
	return run(t, stdin, args...).text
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

const aso = "apiVersion: resources.azure.com/v1api20200601\nkind: ResourceGroup\nmetadata: {name: a}\nspec:\n  location: northeurope\n"

// dense is among the documents that take the most memory for their values.
var dense = aso + "status:\n  a: [" + strings.Repeat("{a},", manifest.MaxDocumentValues/2-20) + "]\n"

func TestADocumentAtTheLimitIsRead(t *testing.T) {
	NewWithT(t).Expect(capped(t, strings.NewReader(dense), "validate", "-")).To(HavePrefix("exit status 0\n0 errors"))
}

func TestAPipeInAFolderIsSkippedAndCounted(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(syscall.Mkfifo(filepath.Join(dir, "pipe.yaml"), 0o600)).To(Succeed())
	g.Expect(os.Symlink("pipe.yaml", filepath.Join(dir, "link.yaml"))).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "group.yaml"), []byte(aso), 0o600)).To(Succeed())
	g.Expect(capped(t, nil, "validate", dir)).To(HavePrefix("exit status 0\n0 errors and 0 warnings in 1 object; 2 skipped"))
}

func TestAHugeQuantityIsRefusedInEveryVersion(t *testing.T) {
	const pool = "apiVersion: infrastructure.cluster.x-k8s.io/%s\nkind: AzureMachinePool\nmetadata: {name: p}\nspec: {template: {spotVMOptions: {maxPrice: %q}}}"
	g := NewWithT(t)
	for _, quantity := range []string{"1e-999999999", strings.Repeat("9", 8<<20)} {
		g.Expect(capped(t, strings.NewReader(fmt.Sprintf(pool, "v1beta1", quantity)), "validate", "-")).To(HavePrefix("exit status 1"))
		g.Expect(capped(t, strings.NewReader(fmt.Sprintf(pool, "v1beta2", quantity)), "validate", "-")).
			To(And(HavePrefix("exit status 2"), ContainSubstring("<stdin>:4: spec.template.spotVMOptions.maxPrice: the quantity has so many digits")))
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	bomb := aso + "  a0: &a0 [x, x, x, x, x, x, x, x]\n" + times(5, func(i int) string {
		return fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	})
	modest := strings.Join(strings.SplitAfter(bomb, "\n")[:7], "")
	for name, c := range map[string]struct{ input, want string }{
		"a large document":    {"a: [" + strings.Repeat("1,", manifest.MaxDocumentSize) + "]", "<stdin>:1: the document is larger than 16 MiB"},
		"a long flow list":    {"a: [" + strings.Repeat("1,", manifest.MaxDocumentSize/2-4) + "]", "<stdin>:1: the document has more than 500000 values"},
		"many small aliases":  {strings.Repeat("---\n"+modest, 10<<20/len(modest)), "aliases expand to more than"},
		"many dense objects":  {strings.Repeat("---\n"+strings.Replace(dense, "status:\n", "", 1), 30), "the input needs more than 1024 MiB of memory"},
		"deep lists":          {"a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "nested more than 200 deep"},
		"endless nesting":     {strings.Repeat(`{"a":`, 1<<18), "exceeded max depth"},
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
