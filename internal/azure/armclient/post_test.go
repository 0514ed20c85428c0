package armclient_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/azure/armclient"
	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/fakearm"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
)

func (b *bench) validating(isAllowed bool) *armclient.Session {
	options := b.fake.Options
	options.AllowsValidation = isAllowed
	client, err := armclient.New(options, b.clock)
	b.Expect(err).NotTo(HaveOccurred())
	b.client = client
	return b.as(armclient.Credential{Method: armclient.UserLogin})
}

func (b *bench) submission(text string) facts.Submission {
	id, err := armid.Parse(text)
	b.Expect(err).NotTo(HaveOccurred())
	return facts.Submission{ID: id, APIVersion: "2024-03-01", Location: "westus", Body: map[string]any{"location": "westus"}}
}

func TestNoPOSTIsSentUnlessTheOptionsAllowIt(t *testing.T) {
	b := newBench(t)
	session, account := b.validating(false), b.submission(ID(Home, armid.StorageAccount))
	b.Expect(session.Validate(b.ctx, account).Problem).To(MatchError("armguard sends no such request"))
	b.Expect(session.IsTaken(b.ctx, account.ID).Problem).To(MatchError("armguard sends no such request"))
	b.Expect(b.fake.Requests("")).To(BeEmpty())
}

func TestAValidationNamesTheScopeAndTheParents(t *testing.T) {
	b := newBench(t)
	session, group := b.validating(true), GroupID(Home, "common")
	for id, want := range map[string][4]string{
		group:                          {"Microsoft.Resources", "resourceGroups", "/subscriptions/" + Home, "common"},
		ID(Home, armid.VirtualNetwork): {"Microsoft.Network", "virtualNetworks", group, "one"},
		ID(Home, armid.Subnet):         {"Microsoft.Network", "virtualNetworks/subnets", group, "one/two"},
		ID(Home, armid.KeyVault) + "/providers/Microsoft.Authorization/roleAssignments/r": {"Microsoft.Authorization", "roleAssignments", ID(Home, armid.KeyVault), "r"},
	} {
		b.Expect(session.Validate(b.ctx, b.submission(id))).To(BeZero())
		sent := b.fake.Requests(fakearm.ValidatePath)
		b.Expect(sent[len(sent)-1].Body).To(MatchJSON(`{"provider": "` + want[0] + `", "type": "` + want[1] + `", "scope": "` + want[2] + `", "location": "westus",
			"performPreflightWithoutRbacWriteCheck": true, "resources": [{"apiVersion": "2024-03-01", "location": "westus", "name": "` + want[3] + `"}]}`))
	}
}

func TestTheLeavesOfAnErrorAreItsObjections(t *testing.T) {
	b := newBench(t)
	session := b.validating(true)
	for text, want := range map[string][]facts.Objection{
		`{"code": "PreflightValidationCheckFailed", "details": [{"code": "A", "message": "a", "target": "one"}, {"code": "B", "message": "b", "details": []}]}`: {
			{Code: "A", Message: "a", Target: "one"}, {Code: "B", Message: "b"},
		},
		`{"code": "BadRequest", "message": "It failed. Details: {\"code\": \"QuotaExceeded\", \"message\": \"Too many.\"}."}`: {{Code: "QuotaExceeded", Message: "Too many."}},
		`{"code": "C", "message": "The {name} is wrong."}`:                                                                    {{Code: "C", Message: "The {name} is wrong."}},
		`{"code": "RequestDisallowedByPolicy", "message": "No.", "additionalInfo": [{"type": "PolicyViolation",
		  "info": {"policyAssignmentName": "tls", "evaluationDetails": {"evaluatedExpressions": [{"path": "type"}, {"path": "properties.x"}]}}}]}`: {
			{Code: facts.DeniedByPolicy, Message: "No.", Assignment: "tls", Paths: []string{"type", "properties.x"}},
		},
	} {
		b.fake.Object("one", text)
		b.Expect(session.Validate(b.ctx, b.submission(ID(Home, armid.KeyVault))).Value).To(Equal(want))
	}
	// These are about the call, and not about the resource.
	for reply, want := range map[fakearm.Reply]facts.Reason{fakearm.Forbidden: facts.Forbidden, fakearm.Failure(400, "InvalidApiVersion"): facts.NotReadable, fakearm.Outage: facts.Unavailable} {
		b.fake.Answer(fakearm.ValidatePath, reply)
		b.Expect(session.Validate(b.ctx, b.submission(ID(Home, armid.KeyVault)))).To(And(HaveField("Value", BeEmpty()), HaveField("Problem.Reason", want)))
	}
}

func TestOnlyANameInUseIsTaken(t *testing.T) {
	b := newBench(t)
	session, id := b.validating(true), b.submission(ID(Home, armid.StorageAccount)).ID
	for answer, want := range map[string]bool{
		`{"nameAvailable": true}`: false, `{"nameAvailable": false, "reason": "AlreadyExists"}`: true, `{"available": false}`: true,
		`{"nameAvailable": false, "reason": "AccountNameInvalid"}`: false,
	} {
		b.fake.Answer("/subscriptions/"+Home+"/providers/Microsoft.Storage/checkNameAvailability", fakearm.Reply{Status: 200, Body: answer})
		b.Expect(session.IsTaken(b.ctx, id)).To(Equal(armclient.Outcome[bool]{Value: want}), answer)
	}
	b.fake.Answer("/subscriptions/"+Home+"/providers/Microsoft.Storage/checkNameAvailability", fakearm.Reply{Status: 200, Body: "{}"})
	b.Expect(session.IsTaken(b.ctx, id).Problem).To(MatchError("Azure's answer cannot be read"))
}
