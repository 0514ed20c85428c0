package subscription

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/check/rule"
	"github.com/capz-armguard/armguard/internal/doc"
	"github.com/capz-armguard/armguard/internal/doc/fieldpath"
	"github.com/capz-armguard/armguard/internal/graph/redact"
	"github.com/capz-armguard/armguard/internal/lower/denials"
	"github.com/capz-armguard/armguard/internal/lower/request"
	"github.com/capz-armguard/armguard/internal/lower/sent"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file has Azure judge the requests itself.

func checkNames(p *rule.Pass) {
	validator := p.Graph.Target.Validator
	for _, r := range placed(p) {
		if validator == nil || facts.NameCheckOf(r.Type) == nil || !r.HasID() || mayRecover(r) {
			continue
		}
		// Azure also calls a name taken that this very resource has.
		existing := r.Existing()
		isTaken, problem := false, existing.Problem
		if existing.IsMissing() {
			isTaken, problem = validator.IsTaken(r.Azure.By, r.ID)
		}
		if problem != nil {
			p.UnansweredOnce(r, nameOf(r), problem, "the names of "+string(r.Type)+" were")
		} else if isTaken {
			p.At(nameOf(r), "the name %.100q is taken, and those of %s must be unique in all of Azure", r.ID.Name, r.Type).Fix("use another").Keyed(r.ID.Name)
		}
	}
}

// mayRecover is true of a vault that may take the place of a deleted one, which keeps its name.
func mayRecover(r sent.Request) bool {
	return r.Type.Is(armid.KeyVault) && r.ASO != nil && !textAt(r.ASO.AsDefined(), "spec", "properties", "createMode").IsOrDefaultsTo("default")
}

func nameOf(r sent.Request) doc.Value {
	if name := r.Body().Get("name"); name.IsSet() {
		return name
	}
	return r.Cause()
}

func checkWithAzure(p *rule.Pass) {
	validator := p.Graph.Target.Validator
	if validator == nil {
		return
	}
	for _, r := range p.Outgoing() {
		s := &submission{Request: r, isPending: func(id armid.ID) bool { return p.Created().Has(id) && r.Azure.Resource(id).Problem != nil }}
		if reason := s.build(); reason != "" {
			validator.LeaveOut(r.Node.Key().String()+" "+r.Address(), reason)
			continue
		}
		objections, problem := validator.Validate(r.Azure.By, s.submitted)
		if problem != nil {
			p.UnansweredOnce(r, r.Cause(), problem, "what Azure's own validation says was")
		}
		for _, objection := range objections {
			s.report(p, objection)
		}
	}
}

// submission is a request as Azure's validation gets it.
type submission struct {
	sent.Request
	submitted facts.Submission
	// isPending is true of a resource that the input has yet to create.
	isPending func(armid.ID) bool
	// isPartial is set if a part of the body has been replaced.
	isPartial bool
}

const (
	// unknownValue is an expression that Azure's validation takes for any value.
	unknownValue = "[length('unknown')]"
	// madeUp stands for the characters that Cluster API adds to a name.
	madeUp = "x7k2q"
)

// build returns why the request is left out, or "".
func (s *submission) build() (reason string) {
	r := s.Request
	address := r.Address()
	if r.Machines() != nil {
		address, s.isPartial = strings.ReplaceAll(address, request.Random, madeUp), true
	}
	id, err := armid.Parse(address)
	if err != nil || r.Subscription == "" || r.APIVersion == "" || r.Node.Graph.IsVariable(address) || strings.Contains(address, "{") || redact.ID(address) != address {
		return "its ID or its API version is not known"
	}
	if r.Azure.Subscription(r.Subscription).Problem.LacksSubscription() {
		return "its subscription does not exist"
	}
	// A resource's group need not exist, but its parent must.
	holder := armid.Above(address)
	if strings.Count(string(id.Type), "/") == 1 {
		holder = armid.Above(holder)
	}
	if parent, err := armid.Parse(holder); err == nil && parent.Group != "" && !parent.Type.Is(armid.ResourceGroup) && (r.Machines() != nil && strings.Contains(holder, madeUp) || s.isPending(parent)) {
		return "the input has yet to create what holds it"
	}
	if r.Lifecycle == request.CreateIfMissing && !r.Existing().IsMissing() {
		return "CAPZ sends it only if it is missing"
	}
	fields, isKnown := r.BodyWithoutSecrets().Content().(map[string]any)
	if !isKnown {
		return "its body is not known"
	}
	s.submitted = facts.Submission{ID: id, APIVersion: r.APIVersion, Location: r.Text("location").Text, Body: map[string]any{}}
	for name, content := range fields {
		wasPartial := s.isPartial
		s.isPartial = false
		s.submitted.Body[name] = s.convert(content, name == "tags")
		switch {
		case !s.isPartial || name == "properties" || name == "tags" || name == "name":
		case name == "zones":
			delete(s.submitted.Body, name) // Cluster API picks a machine's.
		default:
			return "a part of it outside its properties is not known" // Azure takes no expression there.
		}
		s.isPartial = s.isPartial || wasPartial
	}
	return ""
}

// convert returns a part of a body as a template has it. A tag takes no expression.
func (s *submission) convert(content any, isTag bool) any {
	unknown := func() any {
		if s.isPartial = true; isTag {
			return "unknown"
		}
		return unknownValue
	}
	switch content := content.(type) {
	case doc.Cause:
		return unknown()
	case string:
		if id, err := armid.Parse(content); s.Node.Graph.IsVariable(content) || err == nil && !facts.Covers(s.Address(), content) && s.isPending(id) {
			return unknown()
		}
		if strings.HasPrefix(content, "[") && strings.HasSuffix(content, "]") {
			return "[" + content
		}
	case []any:
		items := make([]any, len(content))
		for i, item := range content {
			items[i] = s.convert(item, isTag)
		}
		return items
	case map[string]any:
		entries := make(map[string]any, len(content))
		for key, entry := range content {
			if s.Node.Graph.IsVariable(key) || strings.HasPrefix(key, "[") {
				s.isPartial = true
			} else {
				entries[key] = s.convert(entry, isTag)
			}
		}
		return entries
	}
	return content
}

// idInText matches one of a resource in a message.
var idInText = regexp.MustCompile(`(?i)/subscriptions/[^\s'",]*[^\s'",.]`)

// isAboutPending is true of an objection that ends once the input has been applied, or that comes of a placeholder.
func (s *submission) isAboutPending(o facts.Objection) bool {
	isAboutLack := facts.ReasonOf(o.Code) == facts.NotFound || strings.Contains(o.Code, "InvalidResourceReference")
	if strings.Contains(o.Message, unknownValue) || strings.EqualFold(o.Code, "ResourceGroupNotFound") {
		return true // Whether the group will be there is azure-not-found's to say.
	}
	return isAboutLack && slices.ContainsFunc(idInText.FindAllString(o.Message+" "+o.Target, -1), func(text string) bool {
		id, err := armid.Parse(text)
		return err == nil && !id.Equal(s.submitted.ID) && s.isPending(id)
	})
}

func (s *submission) report(p *rule.Pass, o facts.Objection) {
	isOfPolicy := strings.EqualFold(o.Code, facts.DeniedByPolicy)
	if s.isAboutPending(o) || isOfPolicy && s.isDeniedAlready(o) {
		return
	}
	if reason := facts.ReasonOf(o.Code); !isOfPolicy && (reason == facts.Forbidden || reason == facts.NotReadable) {
		// That is about the caller, or about a provider that the controller will register.
		p.UnansweredOnce(s.Request, s.Cause(), &facts.Problem{Reason: reason, Text: fmt.Sprintf("Azure answered %.64s", o.Code)}, "what Azure's own validation says was")
		return
	}
	at, isFound := s.fieldOf(o)
	who := "Azure's validation"
	if o.Assignment != "" {
		who = fmt.Sprintf("in Azure's validation, the assignment %.100q", o.Assignment)
	}
	finding := p.At(at, "%s refuses %s with %.100s: %.600q", who, s.Name(), o.Code, o.Message).Fix("change what Azure's message names").
		Keyed(o.Code + " " + o.Assignment + " " + at.Identity()).For(s.Request.Request).SupersededByErrors()
	if s.isPartial && !isFound || !isOfPolicy && !s.Existing().IsMissing() && s.Machines() == nil {
		finding.Warn().Fix("check that, since Azure has judged an update as a creation, or a body without its unknown parts")
	}
}

// isDeniedAlready reports whether azure-policy has the finding, with its condition and its remedy.
func (s *submission) isDeniedAlready(o facts.Objection) bool {
	return slices.ContainsFunc(denials.OfPut(s.Node, s.Request.Request), func(d denials.Denial) bool {
		return d.IsCertain() && (o.Assignment == "" || strings.EqualFold(d.Rule.Assignment.Name, o.Assignment))
	})
}

// fieldOf leads from an objection to a known value of the body, if it can. Otherwise it returns the whole request.
func (s *submission) fieldOf(o facts.Objection) (_ doc.Value, isFound bool) {
	body := s.BodyWithoutSecrets()
	// A definition first says which resources it is about, and then what is wrong with them.
	for _, written := range slices.Backward(append([]string{o.Target}, o.Paths...)) {
		if value, isThere := follow(body, written); isThere && !slices.Contains([]string{"type", "id"}, written) {
			return value, value.IsKnown()
		}
	}
	if strings.Contains(o.Code, "AlreadyTaken") || strings.Contains(o.Code, "Name") {
		return nameOf(s.Request), true
	}
	// Most messages quote the value. Every one has the resource's own name and region, so those come last.
	var longest string
	var at *fieldpath.Path
	message := strings.ReplaceAll(o.Message, s.submitted.ID.String(), "")
	for path, content := range fieldpath.All(body.Content(), nil) {
		text, _ := content.(string)
		if len(text) > max(len(longest), 2) && text != s.submitted.ID.Name && !path.Has("location", "tags") && mentions(message, text) {
			longest, at = text, path
		}
	}
	if at == nil && strings.Contains(o.Code, "Location") {
		at = fieldpath.New("location")
	}
	if at == nil {
		return s.Cause(), false
	}
	return body.At(at), true
}

// mentions reports whether a message has a text as a word of its own.
func mentions(message, text string) bool {
	return regexp.MustCompile(`(^|[\s'"(:=,])` + regexp.QuoteMeta(strings.ToValidUTF8(text, "")) + `($|[\s'"),;]|\.(\s|$))`).MatchString(message)
}

var pathStep = regexp.MustCompile(`\[([^\]]*)\]|[^.\[\]]+`)

// follow goes down a path in Azure's spelling, in any letter case, as far as its first [*]. The last field may be absent.
func follow(body doc.Value, written string) (_ doc.Value, isThere bool) {
	value := body
	for i, step := range pathStep.FindAllStringSubmatch(written, -1) {
		name := strings.Trim(cmp.Or(step[1], step[0]), "'")
		fields, _ := value.Raw().(map[string]any)
		index, err := strconv.Atoi(name)
		switch key := keyLike(fields, name); {
		case name == "*":
			return value, isThere
		case err == nil && fields == nil:
			value = value.Index(index)
		case i == 0 && key == "" && !slices.Contains([]string{"properties", "tags", "sku", "identity", "zones"}, name):
			return body, false // It is a name or an ID.
		default:
			value, isThere = value.Get(cmp.Or(key, name)), true
		}
	}
	return value, isThere
}

func keyLike(fields map[string]any, name string) string {
	for key := range fields {
		if strings.EqualFold(key, name) {
			return key
		}
	}
	return ""
}
