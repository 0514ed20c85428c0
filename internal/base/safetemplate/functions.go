package safetemplate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// UnpredictableError is for a function whose result is random or depends on the time. None of these is ever called.
type UnpredictableError struct {
	Function string
}

func (e *UnpredictableError) Error() string {
	return fmt.Sprintf("%s gives another result each time", e.Function)
}

var sprigFunctions = sync.OnceValue(func() map[string]any { return sprig.HermeticTxtFuncMap() })

// printers are those of Go's own functions that make text, and so are replaced with ones that pay for it.
var printers = map[string]any{
	"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
}

// builtinNames tells the parser which functions text/template has.
var builtinNames = func() map[string]any {
	names := map[string]any{}
	for name := range strings.FieldsSeq("and call eq ge gt html index js le len lt ne not or print printf println slice urlquery") {
		names[name] = true
	}
	return names
}()

var mutators = []string{"set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite", "sortAlpha"}

func isUnpredictable(name string) bool {
	return strings.HasPrefix(name, "gen") || slices.Contains([]string{"ago", "bcrypt", "encryptAES", "htpasswd", "randInt", "shuffle"}, name)
}

// functions returns those that a template calls, each paying from the budget.
func (b *Budget) functions(t *Template) template.FuncMap {
	functions := template.FuncMap{
		spendFunction: func(cost int) (string, error) { return "", b.Spend(cost) },
		weighFunction: func(value any) (any, error) { return value, b.Weigh(value) },
	}
	for name := range t.functions {
		function := printers[name]
		if function == nil {
			function = t.extension.Functions[name]
		}
		if function == nil && t.dialect == Sprig {
			function = sprigFunctions()[name]
		}
		if function != nil {
			functions[name] = b.paying(name, reflect.ValueOf(function)).Interface()
		}
	}
	return functions
}

// paying wraps a function so that it spends from the budget. It fails by a panic, which text/template turns into an
// error, since not every function returns one.
func (b *Budget) paying(name string, function reflect.Value) reflect.Value {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if isUnpredictable(name) {
			must(&UnpredictableError{Function: name})
		}
		sizes := make([]float64, len(arguments))
		for i, argument := range arguments {
			before := b.left
			must(b.weigh(argument, 0))
			sizes[i] = before - b.left
		}
		must(b.spend(growthOf(name, arguments, sizes)))

		if strings.Contains(strings.ToLower(name), "merge") {
			// A source that holds the target would make the merge recurse without end.
			deepCopy := sprigFunctions()["deepCopy"].(func(any) any)
			arguments[1] = reflect.ValueOf(deepCopy(arguments[1].Interface()))
		}
		call := function.Call
		if function.Type().IsVariadic() {
			call = function.CallSlice
		}
		results := call(arguments)
		must(b.weigh(results[0], 0))
		return results
	})
}
