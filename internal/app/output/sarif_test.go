package output_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/xeipuuv/gojsonschema"

	"github.com/capz-armguard/armguard/internal/app/catalog"
	"github.com/capz-armguard/armguard/internal/app/output"
	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

// sarifOf checks a report's SARIF against the schema of SARIF 2.1.0, and returns its one run.
func sarifOf(t *testing.T, report *output.Report) *sarif.Run {
	t.Helper()
	g := NewWithT(t)
	var text bytes.Buffer
	g.Expect(report.WriteSARIF(&text, catalog.Rules(), "v1.2.3")).To(Succeed())
	var log sarif.Report
	decoder := json.NewDecoder(&text)
	decoder.DisallowUnknownFields()
	g.Expect(decoder.Decode(&log)).To(Succeed())
	g.Expect(log.Runs).To(HaveLen(1))
	return log.Runs[0]
}

func overlapping(t *testing.T) *output.Report {
	t.Helper()
	m := SelfManaged().Set(AzureCluster, "spec.networkSpec.subnets[1].cidrBlocks[0]", "10.0.0.0/25").Set(Identity, Waive, "no-such-rule=why")
	return ruletest.Validate(t, m.YAML(), "", feature.Defaults())
}

func TestSARIFFitsItsSchema(t *testing.T) {
	report := overlapping(t)
	report.Unreadable = []*manifest.Error{{File: "a b.yaml", Cause: "{broken}"}}
	var text bytes.Buffer
	g := NewWithT(t)
	g.Expect(report.WriteSARIF(&text, catalog.Rules(), "v1.2.3")).To(Succeed())
	g.Expect(violationsOfSchema(t, text.String())).To(BeEmpty())
	g.Expect(violationsOfSchema(t, strings.Replace(text.String(), `"level": "error"`, `"level": "fatal"`, 1))).To(HaveLen(1))
	g.Expect(sarifOf(t, report).Results).To(HaveEach(HaveField("PartialFingerprints", HaveKeyWithValue("armguard/v1", HaveLen(32)))))
}

func TestSARIFKeepsErrorsWithinGitHubsLimit(t *testing.T) {
	report := overlapping(t)
	warning, overlap := report.Findings[0], report.Findings[1]
	report.Findings = append(slices.Repeat([]output.Finding{warning}, 25_001), overlap)
	g, run := NewWithT(t), sarifOf(t, report)
	g.Expect(run.Results).To(HaveLen(25_000))
	g.Expect(run.Results[24_999].RuleID).To(HaveValue(Equal("subnet-overlap")))
	g.Expect(run.Invocations[0].ToolExecutionNotifications[0].Message.Text).To(HaveValue(HaveSuffix("2 left out")))
}

// violationsOfSchema takes the schema from the source of the module that embeds it. The module's own check would see
// only what is left after decoding.
func violationsOfSchema(t *testing.T, text string) []gojsonschema.ResultError {
	t.Helper()
	g := NewWithT(t)
	module, err := moddir.Find(t.Context(), "github.com/owenrumney/go-sarif/v3")
	g.Expect(err).NotTo(HaveOccurred())
	source, err := os.ReadFile(filepath.Join(module.Dir, "pkg/report/v210/sarif/schema.go"))
	g.Expect(err).NotTo(HaveOccurred())
	definition := source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')]
	result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(definition), gojsonschema.NewStringLoader(text))
	g.Expect(err).NotTo(HaveOccurred())
	return result.Errors()
}
