package lookup

import (
	"context"

	"github.com/capz-armguard/armguard/internal/azure"
	"github.com/capz-armguard/armguard/internal/engine"
	"github.com/capz-armguard/armguard/internal/inventory"
	"github.com/capz-armguard/armguard/internal/progress"
	"github.com/capz-armguard/armguard/internal/resolve"
	"github.com/capz-armguard/armguard/internal/rule"
)

// Preflight checks a set of objects with the login of whoever runs it.
type Preflight struct {
	Checker  *Checker
	Progress *progress.Meter
	// LoginProblem is set once signing in has failed.
	LoginProblem *azure.Problem
}

// Findings returns each subject's findings.
func (p *Preflight) Findings(ctx context.Context, subjects []*resolve.Subject) [][]*rule.Finding {
	isCreated := CreatedBy(subjects)
	run := p.Checker.Start(func(_ context.Context, q Question) (azure.Credential, error) {
		return azure.Credential{Method: azure.UserLogin, Cloud: cloudOf(q.Cluster())}, nil
	})
	run.Skip = func(_ *resolve.Subject, r inventory.Resource) bool { return isCreated(r.ID) }

	findings := make([][]*rule.Finding, len(subjects))
	p.Progress.Begin("Asking Azure", len(subjects))
	for i, subject := range subjects {
		result := run.Check(ctx, subject)
		for _, d := range result.Dependencies {
			p.explain(&result, d)
		}
		if problem := result.SizeProblem; problem != nil {
			result.add(&unknownRule, result.SizePath, "the size and its quota were not checked: %v", problem).Fix("%s", p.remedy(problem))
		}
		findings[i] = result.Findings
		engine.Waive(findings[i], subject.Object)
		p.Progress.Step()
	}
	return findings
}

func (p *Preflight) explain(result *Result, d Dependency) {
	switch {
	case d.Problem == nil:
	case d.Problem.Reason == azure.NotFound:
		result.add(&notFoundRule, d.Path, "%q does not exist: %v", d.ID, d.Problem).Fix("create it first, or correct the ID")
	case d.Err != nil:
		result.add(&unknownRule, d.Path, "this was not looked up: %v", d.Problem).Fix("%s", p.remedy(d.Problem))
	default:
		result.add(&unknownRule, d.Path, "whether %q exists is not known: %v", d.ID, d.Problem).Fix("%s", p.remedy(d.Problem))
	}
}

func (p *Preflight) remedy(problem *azure.Problem) string {
	switch problem.Reason {
	case azure.NoCredential:
		p.LoginProblem = problem
		return "run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET"
	case azure.Forbidden:
		return "sign in as someone with the Reader role there"
	case azure.Throttled, azure.Unavailable:
		return "try again later"
	case objectNotFound, idNotKnown:
		return "complete the input"
	default:
		return "check it yourself"
	}
}
