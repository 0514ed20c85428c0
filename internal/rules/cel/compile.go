package cel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/types"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/capz-armguard/armguard/internal/base/memo"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
)

// The variables of an expression.
const (
	resourceVariable = "resource"
	objectVariable   = "object"
)

// program is a compiled expression. It is safe for concurrent use.
type program struct {
	celgo.Program
	source string
	// paths are the fields that the expression names in full, from their variable on.
	paths []*fieldpath.Path
}

// kubernetes is the API server's environment, with its libraries and its limit on cost. Making it takes some milliseconds.
var kubernetes = sync.OnceValues(func() (*celgo.Env, error) {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	return base.Extend(append(guards(), celgo.Variable(resourceVariable, celgo.DynType), celgo.Variable(objectVariable, celgo.DynType))...)
})

// maxPrograms bounds a cache whose keys users write.
const maxPrograms = 4096

var programs = memo.NewRecent[string, compilation](maxPrograms)

// compilation is done at its first call, so that nobody waits for another expression's.
type compilation func() (*program, error)

// compiled returns the program of an expression, or an error that tells its author what is wrong.
func compiled(expression string) (*program, error) {
	return programs.GetOrAdd(expression, func() compilation {
		return sync.OnceValues(func() (*program, error) { return compile(expression) })
	})()
}

func compile(expression string) (*program, error) {
	env, err := kubernetes()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(expression)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		problem := strings.TrimSuffix(first.Message, " (in container '')")
		return nil, fmt.Errorf("does not compile at its line %d, column %d: %.300s", max(first.Location.Line(), 1), max(first.Location.Column(), 0)+1, problem)
	}
	if err := errors.Join(checkResult(checked), checkCost(env, checked)); err != nil {
		return nil, err
	}
	guarded, err := withGuards(env, checked)
	if err != nil {
		return nil, fmt.Errorf("does not compile: %w", err)
	}
	runnable, err := env.Program(guarded, celgo.InterruptCheckFrequency(celconfig.CheckFrequency))
	if err != nil {
		return nil, fmt.Errorf("does not compile: %w", err)
	}
	return &program{Program: runnable, source: expression, paths: pathsIn(checked.NativeRep().Expr())}, nil
}

// neverBoolean are the fields whose type is the same in every request and manifest.
var neverBoolean = []string{
	"resource", "resource.id", "resource.type", "resource.name", "resource.location", "resource.tags", "resource.properties",
	"object", "object.apiVersion", "object.kind", "object.metadata", "object.metadata.name", "object.metadata.namespace", "object.spec",
}

// checkResult lets any other field pass, since its type shows only in a request.
func checkResult(checked *celgo.Ast) error {
	switch result := checked.OutputType(); {
	case result.Kind() != types.BoolKind && result.Kind() != types.DynKind:
		return fmt.Errorf("gives a value of type %s, and not true or false", result)
	case slices.Contains(neverBoolean, pathOf(checked.NativeRep().Expr()).String()):
		return errors.New("gives the value of a field, and not true or false")
	}
	return nil
}

// checkCost refuses what is too costly whatever the request. The rest is measured while it runs, since a body has no bounds.
func checkCost(env *celgo.Env, checked *celgo.Ast) error {
	estimate, err := env.EstimateCost(checked, &library.CostEstimator{SizeEstimator: smallest{}})
	if err != nil {
		return fmt.Errorf("has a cost that cannot be estimated: %w", err)
	}
	// That function makes its whole list before the cost of it is counted.
	if estimate.Max == math.MaxUint64 {
		return errors.New("has no bound on its cost, as when lists.range gets anything but a constant")
	}
	if estimate.Max > celconfig.PerCallLimit {
		return fmt.Errorf("may cost more than the limit of %d, even for the smallest request", celconfig.PerCallLimit)
	}
	return nil
}

// smallest gives one item to each list, map and text whose size the expression does not show.
type smallest struct{}

func (smallest) EstimateSize(checker.AstNode) *checker.SizeEstimate {
	return &checker.SizeEstimate{Max: 1}
}

func (smallest) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}
