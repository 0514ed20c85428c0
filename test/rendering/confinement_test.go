package rendering

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-armguard/armguard/test/internal/built"
)

var binary string

func TestMain(m *testing.M) {
	dir := built.Programs("../..")
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "armguard")
	m.Run()
}

// trap is a repository with a server, programs and files around it that rendering must leave alone.
type trap struct {
	dir, address string
	connections  atomic.Int32
}

// bait has a mistake that shows in any output that has read it.
const bait = "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: outside}, spec: {location: northeurope, bait: taken}}"

// group has a mistake too, which must still be found.
const group = "{apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: inside}, spec: {location: northeurope, locatoin: x}}"

func newTrap(t *testing.T) *trap {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { listener.Close() })
	tr := &trap{dir: t.TempDir(), address: listener.Addr().String()}
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			tr.connections.Add(1)
			connection.Close()
		}
	}()
	program := "#!/bin/sh\n: > " + filepath.Join(tr.dir, "ran") + "\nexit 1\n"
	// Rendering may ask git about the repository's own remotes and revisions.
	git := strings.Replace(program, "\n", "\ncase \"$1 $3\" in '-C config' | '-C for-each-ref' | '-C symbolic-ref' | '-C ls-files') exit 1 ;; esac\n", 1)
	write(t, tr.dir, map[string]string{
		"path/git": git, "path/helm": program, "path/docker": program, "repository/plugin": program,
		"outside/bait.yaml": bait, "outside/kustomization.yaml": "resources: [bait.yaml]",
		"outside/Chart.yaml": "{apiVersion: v2, name: outside, version: 1.0.0}", "outside/templates/bait.yaml": bait,
		"repository/.git/bait.yaml": bait,
	})
	NewWithT(t).Expect(os.Symlink("../outside", filepath.Join(tr.dir, "repository", ".link"))).To(Succeed())
	return tr
}

// run fills in the trap's places. Its only programs are the trap's, and its only proxy is the trap's server.
func (tr *trap) run(t *testing.T, files map[string]string, program string, args ...string) string {
	t.Helper()
	places := strings.NewReplacer("HOST", tr.address, "URL", "http://"+tr.address+"/a/b", "OUTSIDE", filepath.Join(tr.dir, "outside"))
	for name, text := range files {
		write(t, filepath.Join(tr.dir, "repository"), map[string]string{name: places.Replace(text)})
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = filepath.Join(tr.dir, "repository")
	cmd.Env = []string{"PATH=" + filepath.Join(tr.dir, "path"), "HTTP_PROXY=" + tr.address, "HTTPS_PROXY=" + tr.address}
	out, err := cmd.CombinedOutput()
	NewWithT(t).Expect(cmd.ProcessState).NotTo(BeNil(), "%v", err)
	return string(out)
}

func (tr *trap) isSprung(output string) bool {
	_, err := os.Stat(filepath.Join(tr.dir, "ran"))
	return tr.connections.Load() > 0 || err == nil || strings.Contains(output, "bait:") || strings.Contains(output, `"bait"`)
}

func builtin(kind, fields string) string {
	return "{apiVersion: builtin, kind: " + kind + ", metadata: {name: a}, " + fields + "}"
}

func function(runner string) string {
	return "{apiVersion: example.com/v1, kind: Function, metadata: {name: a, annotations: {config.kubernetes.io/function: '" + runner + "'}}}"
}

// routes are lines of a kustomization, each with the text of plugin.yaml, if it reads one.
var routes = map[string]string{
	"resources: [group.yaml, URL]":               "",
	"resources: [group.yaml, 'HTTP://HOST/a/b']": "",
	"resources: [group.yaml, 'ssh://HOST/a/b']":  "",
	"resources: [group.yaml, 'git::URL']":        "",
	"resources: [group.yaml, 'git@HOST/a/b']":    "",
	"resources: [group.yaml, GitHub.com/a/b]":    "",
	"resources: [group.yaml, 'file://OUTSIDE']":  "",
	"resources: [group.yaml, OUTSIDE/bait.yaml]": "",
	"resources: [group.yaml, ../outside]":        "",
	"resources: [group.yaml, .link]":             "",
	"resources: [group.yaml, .link/bait.yaml]":   "",
	"resources: [group.yaml, .git/bait.yaml]":    "",
	"bases: [URL]":                 "",
	"BASES: [URL]":                 "",
	"components: [URL]":            "",
	"crds: [URL]":                  "",
	"configurations: [URL]":        "",
	"openapi: {path: URL}":         "",
	"patches: [{path: URL}]":       "",
	"patchesStrategicMerge: [URL]": "",
	"patchesJson6902: [{path: URL, target: {name: a}}]":                    "",
	"replacements: [{path: URL}]":                                          "",
	"configMapGenerator: [{name: a, files: [URL]}]":                        "",
	"configMapGenerator: [{name: a, files: ['k=URL']}]":                    "",
	"configMapGenerator: [{name: a, envs: [URL]}]":                         "",
	"configMapGenerator: [{name: a, env: URL}]":                            "",
	"secretGenerator: [{name: a, files: [URL]}]":                           "",
	"generators: [URL]":                                                    "",
	"transformers: [URL]":                                                  "",
	"validators: [URL]":                                                    "",
	"helmCharts: [{name: a, repo: URL}]":                                   "",
	"transformers: [plugin.yaml] # patch":                                  builtin("PatchTransformer", "path: URL"),
	"transformers: [plugin.yaml] # letter case":                            builtin("PatchTransformer", "PATH: URL"),
	"transformers: [plugin.yaml] # merge":                                  builtin("PatchStrategicMergeTransformer", "paths: [URL]"),
	"transformers: [plugin.yaml] # operations":                             builtin("PatchJson6902Transformer", "path: URL, target: {name: a}"),
	"transformers: [plugin.yaml] # replacement":                            builtin("ReplacementTransformer", "replacements: [{path: URL}]"),
	"transformers: [plugin.yaml] # value":                                  builtin("ValueAddTransformer", "targetFilePath: URL"),
	"transformers: [plugin.yaml] # list":                                   "{apiVersion: v1, kind: List, items: [" + builtin("PatchTransformer", "path: URL") + "]}",
	"validators: [plugin.yaml]":                                            builtin("PatchTransformer", "path: URL"),
	"generators: [plugin.yaml] # files":                                    builtin("ConfigMapGenerator", "files: ['k=URL']"),
	"generators: [plugin.yaml] # variables":                                builtin("SecretGenerator", "envs: [URL]"),
	"generators: [plugin.yaml] # chart":                                    builtin("HelmChartInflationGenerator", "name: a, repo: URL"),
	"generators: [plugin.yaml] # program":                                  function("exec: {path: ./plugin}"),
	"generators: [plugin.yaml] # container":                                function("container: {image: a}"),
	"transformers: ['" + builtin("PatchTransformer", `path: "URL"`) + "']": "",
}

func TestNoKustomizationLeadsOutOfTheRepository(t *testing.T) {
	kustomize, err := filepath.Abs("../../bin/tools/kustomize")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for line, plugin := range routes {
		t.Run(line, func(t *testing.T) {
			g, tr := NewWithT(t), newTrap(t)
			if !strings.HasPrefix(line, "resources") {
				line = "resources: [group.yaml]\n" + line
			}
			files := map[string]string{"kustomization.yaml": line, "group.yaml": group, "plugin.yaml": plugin}
			output := tr.run(t, files, binary, "validate", ".")
			g.Expect(tr.isSprung(output)).To(BeFalse(), output)
			g.Expect(output).To(ContainSubstring(`"locatoin"`))

			// The route is a real one.
			output = tr.run(t, nil, kustomize, "build", "--load-restrictor=LoadRestrictionsNone", "--enable-helm", "--enable-alpha-plugins", "--enable-exec")
			g.Expect(tr.isSprung(output)).To(BeTrue(), output)
		})
	}
}

func TestNoChartOrDeployerLeadsOutOfTheRepository(t *testing.T) {
	const (
		chart = "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [%s]}"
		flux  = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {sourceRef: {kind: GitRepository, name: a}, %s}}"
		argo  = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {repoURL: URL, %s}}}"
	)
	for name, file := range map[string]struct{ name, format, text string }{
		"a schema's reference":    {"chart/values.schema.json", "%s", `{"$ref": "URL"}`},
		"a schema's dialect":      {"chart/values.schema.json", "%s", `{"$schema": "URL"}`},
		"a remote dependency":     {"chart/Chart.yaml", chart, "{name: b, version: 1.0.0, repository: URL}"},
		"a dependency outside":    {"chart/Chart.yaml", chart, "{name: outside, version: 1.0.0, repository: 'file://../../outside'}"},
		"a linked dependency":     {"chart/Chart.yaml", chart, "{name: outside, version: 1.0.0, repository: 'file://../.link'}"},
		"a template that asks":    {"chart/templates/ask.yaml", "%s", `# {{ lookup "v1" "Secret" "" "" }} {{ getHostByName "localhost" }}`},
		"a template that reads":   {"chart/templates/read.yaml", "%s", `{{ .Files.Get "../../outside/bait.yaml" }}`},
		"a path of Flux":          {"flux.yaml", flux, "path: ../outside"},
		"a linked path of Flux":   {"flux.yaml", flux, "path: .link"},
		"a component of Flux":     {"flux.yaml", flux, "path: empty, components: [URL]"},
		"a patch of Flux":         {"flux.yaml", flux, "path: empty, patches: [{path: URL}]"},
		"a path of Argo CD":       {"argo.yaml", argo, "path: ../outside"},
		"a value file of Argo CD": {"argo.yaml", argo, "path: chart, helm: {valueFiles: [URL, ../../outside/bait.yaml]}"},
	} {
		t.Run(name, func(t *testing.T) {
			g, tr := NewWithT(t), newTrap(t)
			files := map[string]string{
				"chart/Chart.yaml":           strings.Replace(chart, "%s", "", 1),
				"chart/templates/group.yaml": group,
				"chart/templates/echo.yaml":  "{{ if .Values.spec }}{{ toYaml .Values }}{{ end }}",
				"empty/README":               "",
			}
			files[file.name] = strings.Replace(file.format, "%s", file.text, 1)
			output := tr.run(t, files, binary, "validate", ".")
			g.Expect(tr.isSprung(output)).To(BeFalse(), output)
			g.Expect(output).To(ContainSubstring(`"locatoin"`))
		})
	}
}
