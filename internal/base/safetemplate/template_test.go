package safetemplate

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	. "github.com/onsi/gomega"
)

const testBudget = 4 << 20

func testData() map[string]any {
	return map[string]any{
		"name": "shop", "count": 3.0, "on": true, "none": nil,
		"list":   []any{"a", "b", nil},
		"nested": map[string]any{"key": "value", "odd-key": 1.5},
	}
}

func run(ctx context.Context, text string) (string, error) {
	parsed, err := Parse(text, Sprig)
	if err != nil {
		return "", err
	}
	return parsed.Execute(NewBudget(ctx, testBudget), testData())
}

func TestTheOutputIsThatOfTextTemplate(t *testing.T) {
	for _, text := range []string{
		``, `plain`, `{{ .name }}-{{ .count }}-{{ .on }}`, `{{ .missing }}`, `{{ .none }}`, `{{ .missing.deeper }}`, `{{ .none.deeper }}`,
		`{{ .list }} {{ .nested }}`, `{{ range $i, $v := .list }}{{ $i }}={{ $v }},{{ else }}none{{ end }}`,
		`{{ range .missing }}x{{ else }}none{{ end }}`, `{{ range 3 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ . }}{{ end }}`,
		`{{ eq .name "shop" }} {{ ne .missing "" }} {{ .name | eq "shop" }} {{ eq .missing nil }} {{ eq .none .missing }}`,
		`{{ eq .count 3 }}`, `{{ lt .count 4.0 }}`, `{{ gt (len .list) 2 }}`, `{{ eq .nested .nested }}`, `{{ lt .missing 1 }}`,
		`{{ index .nested "odd-key" }} {{ index .list (sub 2 1) }}`, `{{ "key" | index .nested }}`, `{{ index .nested .missing }}`,
		`{{ and .on .missing | default "x" }} {{ or .none .name }} {{ not .on }}`, `{{ slice .list 1 }}`,
		`{{ printf "%s-%03d" .name 7 }} {{ print 1 2 }} {{ html "<" }} {{ urlquery "a b" }}`, `{{ printf "%v" .missing }}`,
		`{{ .nested | toJson }}{{ .nested | toPrettyJson | nindent 2 }}`, `{{ upper .missing }}`, `{{ fail "no" }}`,
		`{{ $d := dict "a" 1 }}{{ $_ := set $d "b" 2 }}{{ keys $d | sortAlpha | join "," }}`,
		`{{ (semver "v1.32.4").Minor }} {{ semverCompare ">=1.30" "1.32.0" }}`, `{{ regexReplaceAll "[^a-z]" "a-b" "" }}`,
		`{{ define "part" }}<{{ . }}>{{ end }}{{ template "part" .name }}`, `{{ with .nested }}{{ .key }}{{ $.name }}{{ end }}`,
		`{{ until 3 }} {{ seq 3 }} {{ untilStep 0 6 2 }} {{ repeat 2 "ab" }} {{ mulf 1.5 2 }}`, `{{- /* nothing */ -}}`,
		`{{ merge (dict "a" 1) .nested (dict "a" 2 "b" nil) }} {{ mustMergeOverwrite (dict "key" 1) .nested }} {{ merge (dict) }}`,
		`{{ env "HOME" }}`, `{{ _spend 1 }}`, `{{ if }}`,
	} {
		t.Run(text, func(t *testing.T) {
			g := NewWithT(t)
			var want strings.Builder
			original, wantErr := template.New("original").Funcs(sprig.HermeticTxtFuncMap()).Parse(text)
			if wantErr == nil {
				wantErr = original.Execute(&want, testData())
			}
			got, err := run(t.Context(), text)
			g.Expect(err != nil).To(Equal(wantErr != nil), "%v, and not %v", err, wantErr)
			g.Expect(got).To(Equal(want.String()))
		})
	}
}

func TestNoTemplateGetsPastItsBudget(t *testing.T) {
	const long = `{{ $long := repeat 100000 "a" }}`
	const doubling = `{{ $top := dict }}{{ $d := $top }}{{ range 60 }}{{ $next := dict }}{{ $_ := set $d "a" $next }}{{ $_ := set $d "b" $next }}{{ $d = $next }}{{ end }}`
	for _, text := range []string{
		`{{ range 9000000000000 }}{{ end }}`, `{{ range until 2000 }}{{ range until 2000 }}x{{ end }}{{ end }}`,
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, `{{ template "template" }}`,
		`{{ $s := "a" }}{{ range 60 }}{{ $s = print $s $s }}{{ end }}`, `{{ $l := list }}{{ range 60 }}{{ $l = list $l $l }}{{ end }}`,
		`{{ $d := dict }}{{ set $d "self" $d }}`, doubling + `{{ $top }}`, doubling + `{{ eq $top $top }}`, doubling + `{{ $top | ne $top }}`,
		doubling + `{{ toJson $top }}`, `{{ repeat 9000000000 "a" }}`, `{{ indent 9000000000 "a" }}`, `{{ until 9000000000 }}`,
		`{{ untilStep 0 9223372036854775807 9223372036854775806 }}`, `{{ seq 9000000000 }}`, `{{ seq 1 1 9000000000 }}`,
		long + `{{ replace "a" $long $long }}`, long + `{{ replace "" $long $long }}`, long + `{{ wrapWith 1 $long $long }}`,
		long + `{{ join $long (until 20000) }}`, long + `{{ regexReplaceAll "a" $long $long }}`, long + `{{ printf (repeat 9000 "%[1]s") $long }}`,
		long + `{{ regexMatch (repeat 300 "a{1000}") $long }}`, long + `{{ range 100000 }}{{ $_ := lt $long $long }}{{ end }}`,
		`{{ printf "%999999v" (until 9000) }}`, `{{ printf "%*v" 999999 (until 9000) }}`, `{{ uniq (until 30000) }}`,
		`{{ derivePassword 1 "long" "a" "b" "c" }}`,
	} {
		t.Run(text, func(t *testing.T) {
			g := NewWithT(t)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := run(t.Context(), text)
			runtime.ReadMemStats(&after)
			g.Expect(err).To(MatchError(ErrOverBudget))
			g.Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 16*testBudget))
		})
	}
}

func TestUnpredictableFunctionsAreNeverCalled(t *testing.T) {
	for _, text := range []string{`{{ randInt 0 9 }}`, `{{ genPrivateKey "rsa" }}`, `{{ genCA "a" 1 }}`, `{{ bcrypt "a" }}`} {
		_, err := run(t.Context(), text)
		var unpredictable *UnpredictableError
		NewWithT(t).Expect(errors.As(err, &unpredictable)).To(BeTrue(), text)
	}
	NewWithT(t).Expect(run(t.Context(), `{{ if .missing }}{{ randInt 0 9 }}{{ end }}`)).To(BeEmpty())
}

func TestATemplateStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := run(ctx, `{{ .name }}`)
	NewWithT(t).Expect(err).To(MatchError(context.Canceled))
}

func TestStrictTemplatesHaveNoSprigAndNoMissingKeys(t *testing.T) {
	g := NewWithT(t)
	_, err := Parse(`{{ upper .name }}`, Strict)
	g.Expect(err).To(MatchError(ContainSubstring(`function "upper" not defined`)))
	parsed, err := Parse(`{{ slice .name 0 2 }}`, Strict)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(parsed.Execute(NewBudget(t.Context(), testBudget), testData())).To(Equal("sh"), "sprig has a slice of its own")
	parsed, err = Parse(`{{ .missing }}`, Strict)
	g.Expect(err).NotTo(HaveOccurred())
	_, err = parsed.Execute(NewBudget(t.Context(), testBudget), testData())
	g.Expect(err).To(MatchError(ContainSubstring(`no entry for key "missing"`)))
}

// A new function may need a row in growthOf or isUnpredictable.
func TestSprigHasNoFunctionThatWasNotLookedAt(t *testing.T) {
	NewWithT(t).Expect(slices.Collect(maps.Keys(sprigFunctions()))).To(HaveLen(194))
}

func TestAMergeOfAMapWithItselfEnds(t *testing.T) {
	output, err := run(t.Context(), `{{ $a := dict "x" (dict) }}{{ merge $a (dict "x" $a) $a | toJson }}`)
	NewWithT(t).Expect(output, err).To(Equal(`{"x":{"x":{}}}`))
}

// addressVerb is the verb of printf whose output differs between runs.
var addressVerb = regexp.MustCompile(`%[^a-zA-Z%]*p`)

// FuzzExecute checks that paying for its work does not change what a template prints. It uses Go's own functions, since
// some of sprig's follow the order of a map.
func FuzzExecute(f *testing.F) {
	f.Add(`{{ range $i, $v := .list }}{{ if eq $i 1 }}{{ break }}{{ end }}{{ $v | printf "%q" }}{{ else }}none{{ end }}`)
	f.Add(`{{ define "part" }}<{{ . }}>{{ end }}{{ with .nested }}{{ template "part" index . "key" }}{{ end }}`)
	f.Add(`{{ .name | ne (slice .name 1) }} {{ or .none .count }} {{ .missing }}`)
	f.Fuzz(func(t *testing.T, text string) {
		original, wantErr := template.New(rootName).Option("missingkey=error").Parse(text)
		parsed, err := Parse(text, Strict)
		g := NewWithT(t)
		g.Expect(err != nil).To(Equal(wantErr != nil), "%v, and not %v", err, wantErr)
		if err != nil || addressVerb.MatchString(text) {
			return
		}
		got, err := parsed.Execute(NewBudget(t.Context(), testBudget), testData())
		if errors.Is(err, ErrOverBudget) {
			return // The original might never end.
		}
		var want strings.Builder
		wantErr = original.Execute(&want, testData())
		g.Expect(err != nil).To(Equal(wantErr != nil), "%v, and not %v", err, wantErr)
		g.Expect(got).To(Equal(want.String()))
	})
}
