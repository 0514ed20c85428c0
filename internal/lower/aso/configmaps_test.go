package aso_test

import (
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/internal/base/feature"
	"github.com/capz-armguard/armguard/internal/lower/aso"
	"github.com/capz-armguard/armguard/internal/run"
	"github.com/capz-armguard/armguard/internal/source/load"
	. "github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/internal/testkit/ruletest"
)

const subjectFromConfig = "{subjectFromConfig: {name: workload, key: subject}}"

func workload(subject string) Manifest {
	return Manifest{}.Add("{apiVersion: v1, kind: ConfigMap, metadata: {name: workload}, data: {subject: " + subject + "}}").In("team")
}

func TestWhichValuesOfConfigMapsCount(t *testing.T) {
	user := with(Manifest{}, federated, subjectFromConfig).In("team")
	for name, c := range map[string]struct {
		configMaps Manifest
		want       string
	}{
		"one":                {workload("web"), "web"},
		"an edited one":      {workload("api"), "api"},
		"two that agree":     {workload("web").Join(workload("web")), "web"},
		"two that differ":    {workload("web").Join(workload("api")).Join(workload("api")), "?elsewhere"},
		"another namespace":  {workload("web").In("other"), "?elsewhere"},
		"a long value":       {workload(strings.Repeat("a", 1025)), "?elsewhere"},
		"a value of no text": {workload("7"), "?elsewhere"},
	} {
		subject := aso.Body(lastOf(graphOf(t, c.configMaps.Join(user).YAML()))).Get("properties", "subject")
		NewWithT(t).Expect(withNamedCauses(subject.Content())).To(Equal(c.want), name)
	}
}

func TestAConfigMapIsSkippedAndHasNoFindings(t *testing.T) {
	g := NewWithT(t)
	text := workload("'${SUBJECT}'").Join(workload("web")).YAML()
	set := ruletest.Load(t, text, load.Options{})
	g.Expect(set.Entries).To(BeEmpty())
	g.Expect(set.SkippedObjects).To(Equal(2))
	g.Expect(ruletest.Validate(t, text, "", feature.Defaults()).Findings).To(BeEmpty())
}

func TestEachVariantHasItsOwnConfigMaps(t *testing.T) {
	g := NewWithT(t)
	overlay := func(subject string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("namespace: team\nresources: [../base]\ngeneratorOptions: {disableNameSuffixHash: true}\n" +
			"configMapGenerator: [{name: workload, literals: [subject=" + subject + "]}]\n")}
	}
	user := with(Manifest{}, federated, subjectFromConfig).Spec("issuerFromConfig", "{name: common, key: subject}")
	set, err := run.Reader{}.Read(t.Context(), fstest.MapFS{
		"base/kustomization.yaml": {Data: []byte("resources: [user.yaml]\n")},
		"base/user.yaml":          {Data: []byte(user.YAML())},
		"dev/kustomization.yaml":  overlay("dev"),
		"prod/kustomization.yaml": overlay("prod"),
		"loose.yaml":              {Data: []byte(workload("loose").Join(workload("common").Set("ConfigMap", "metadata.name", "common")).YAML())},
	})
	g.Expect(err).NotTo(HaveOccurred())
	var bodies []string
	listing, err := ruletest.Driver(t, feature.Defaults()).Resources(t.Context(), set, run.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	for _, n := range listing.Nodes {
		bodies = append(bodies, asJSON(aso.Body(n.Resources()[0]).Get("properties").Content()))
	}
	g.Expect(bodies).To(ConsistOf(`{"issuer":"common","subject":"dev"}`, `{"issuer":"common","subject":"prod"}`))
}
