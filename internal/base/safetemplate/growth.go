package safetemplate

import (
	"math"
	"reflect"
	"regexp/syntax"
	"strconv"
	"strings"
)

// growthOf foresees the cost of the functions whose work can be many times the size of their arguments.
func growthOf(name string, arguments []reflect.Value, sizes []float64) float64 {
	number := func(i int) float64 { return math.Abs(float64(arguments[i].Int())) }
	text := func(i int) string { return arguments[i].String() }
	switch name {
	case "repeat":
		return number(0) * float64(len(text(1)))
	case "indent", "nindent":
		return number(0) * float64(strings.Count(text(1), "\n")+2)
	case "until":
		return number(0) * valueCost
	case "untilStep":
		return sequenceCost(arguments[0].Int(), arguments[1].Int(), arguments[2].Int())
	case "seq":
		return seqCost(arguments[0].Interface().([]int))
	case "replace":
		return float64(strings.Count(text(2), text(0))) * sizes[1]
	case "wrapWith":
		return sizes[1] * sizes[2]
	case "join":
		return float64(len(text(0))) * sizes[1] / valueCost
	case "split", "splitList", "splitn":
		return float64(strings.Count(text(len(arguments)-1), text(0))) * 4 * valueCost
	case "printf":
		return formatCost(text(0), sizes[1])
	case "uniq", "mustUniq":
		return sizes[0] * sizes[0] / 1024
	case "without", "mustWithout", "trimAll", "trimall", "contains", "semverCompare":
		return sizes[0] * sizes[1] / 64
	case "fromJson", "mustFromJson", "fromYaml", "fromYamlArray":
		return sizes[0] * valueCost
	case "addf", "add1f", "subf", "mulf", "divf":
		// These work in decimals of any length, which grow with each argument.
		return sizes[len(sizes)-1] * sizes[len(sizes)-1]
	case "derivePassword":
		return math.Inf(1) // It is slow by design.
	}
	if strings.HasPrefix(name, "regex") && name != "regexQuoteMeta" || strings.HasPrefix(name, "mustRegex") {
		return regexCost(name, text(0), sizes)
	}
	return 0
}

// sequenceCost refuses numbers so large that sprig's loop could overflow, and then never end.
func sequenceCost(start, stop, step int64) float64 {
	from := float64(start)
	to := float64(stop)
	by := math.Abs(float64(step))
	if max(math.Abs(from), math.Abs(to), by) > 1<<60 {
		return math.Inf(1)
	}
	return math.Abs(to-from) / max(by, 1) * 4 * valueCost
}

func seqCost(numbers []int) float64 {
	switch len(numbers) {
	case 1:
		return sequenceCost(1, int64(numbers[0]), 1)
	case 2:
		return sequenceCost(int64(numbers[0]), int64(numbers[1]), 1)
	case 3:
		return sequenceCost(int64(numbers[0]), int64(numbers[2]), int64(numbers[1]))
	}
	return 0
}

// formatCost allows for widths, which pad each part of a value, and for verbs that print one argument many times.
func formatCost(format string, argumentsSize float64) float64 {
	const widestPadding = 1e6
	cost := 0.0
	for _, directive := range strings.Split(format, "%")[1:] {
		flags := directive
		if verb := strings.IndexFunc(directive, isVerb); verb >= 0 {
			flags = directive[:verb]
		}
		width := widestPadding * float64(strings.Count(flags, "*"))
		for number := range strings.FieldsFuncSeq(flags, isNoDigit) {
			value, _ := strconv.ParseFloat(number, 64) // Too many digits give infinity.
			width += value
		}
		cost += width * argumentsSize / valueCost
		if strings.Contains(flags, "[") {
			cost += argumentsSize
		}
	}
	return cost
}

func isVerb(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isNoDigit(r rune) bool { return r < '0' || r > '9' }

func regexCost(name, pattern string, sizes []float64) float64 {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0 // The function fails by itself.
	}
	program := programSize(parsed)
	cost := program * (4*valueCost + sizes[1]/4)
	if strings.Contains(name, "All") || strings.Contains(name, "Split") {
		// Each search may read all the rest of the text, and each match may be replaced.
		cost += sizes[1] * (program*sizes[1]/256 + sizes[2])
	}
	return cost
}

// programSize is about the number of instructions that an expression compiles to.
func programSize(expression *syntax.Regexp) float64 {
	size := 1 + float64(len(expression.Rune))
	for _, part := range expression.Sub {
		size += programSize(part)
	}
	return size * float64(max(expression.Min, expression.Max, 1))
}
