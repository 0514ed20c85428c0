//go:build bench

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// table holds a row for each figure.
type table [][]string

// target is a bound on a figure. The zero value is none.
type target struct {
	words string
	bound float64
	holds func(figure, bound float64) bool
}

func atLeast(bound float64) target {
	return target{words: "at least", bound: bound, holds: func(figure, bound float64) bool { return figure >= bound }}
}

func atMost(bound float64) target {
	return target{words: "at most", bound: bound, holds: func(figure, bound float64) bool { return figure <= bound }}
}

func (t *table) add(what, measured string, figure float64, unit string, wanted target) {
	row := []string{what, measured, fmt.Sprintf("%.3g%s", figure, unit), "", ""}
	if wanted.holds != nil {
		row[3] = fmt.Sprintf("%s %g%s", wanted.words, wanted.bound, unit)
		row[4] = "MISSED"
		if wanted.holds(figure, wanted.bound) {
			row[4] = "met"
		}
	}
	*t = append(*t, row)
}

// ratio adds the quotient of two times.
func (t *table) ratio(what string, a, b time.Duration, wanted target) {
	t.add(what, fmt.Sprintf("%v / %v", rounded(a), rounded(b)), float64(a)/float64(b), "x", wanted)
}

func (t *table) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range *t {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // A Builder takes all.
	return text.String()
}

// rounded keeps three digits.
func rounded(d time.Duration) time.Duration {
	return d.Round(time.Duration(math.Pow10(int(math.Log10(float64(d))) - 2)))
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
