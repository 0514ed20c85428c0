//go:build e2e && docker

package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-armguard/armguard/internal/testkit/fixture"
	"github.com/capz-armguard/armguard/test/internal/cluster"
)

// TestInContainers is what .ci/run can afford of the released image: one replica, without a kubelet.
func TestInContainers(t *testing.T) {
	requireDocker(t)
	l := newLab(t, newWorkstation(t), listenLocally, "--internal")
	l.addLastRelease()
	for _, v := range []string{lastVersion, version} {
		l.must("", "docker", "load", "--input", l.image(v))
		t.Cleanup(func() { l.Expect(whileEnding("docker", "rmi", repository+v)).To(Succeed()) })
	}
	c := l.startContainer(t)
	c.apply(lastVersion)
	c.m.applyFlavor("uniform", "cluster-template.yaml")
	c.expectObjectsToSurvive(func() { c.apply(version) })
	c.expectConfinement()
	c.expectSignInWithThePodsToken()
	c.m.kubectl("", "delete", "armpolicies", "--all")
	c.walkThrough(t)
	c.expectAWayOut(c.halt)
}

// container is a bare API server, and one replica of its Deployment as a plain container. The test stands in for the
// kubelet, kube-proxy and cert-manager. The container gets only what the pod's spec gives it.
type container struct {
	*cluster.Cluster
	site
	t *testing.T
	// id is the container's name, and isRunning whether it exists.
	id        string
	isRunning bool
}

func (l *lab) startContainer(t *testing.T) *container {
	t.Helper()
	api, err := cluster.StartBareAt(l.ctx, l.gateway, l.azure)
	t.Cleanup(func() { l.Expect(api.Stop(context.WithoutCancel(l.ctx))).To(Succeed()) })
	l.Expect(err).NotTo(HaveOccurred())
	c := &container{Cluster: api, site: site{lab: l}, t: t, id: l.name}
	c.m = &management{workstation: l.workstation, host: c}
	t.Cleanup(func() {
		if c.isRunning {
			l.Expect(c.remove()).To(Succeed())
		}
	})
	c.m.stubCertManager()
	l.Expect(api.StartProviders(l.ctx)).To(Succeed())
	return c
}

// apply installs a version as a GitOps tool would.
func (c *container) apply(version string) {
	c.m.kubectl(c.withFakeAzure(fixture.Manifest{}.Add(c.must("", c.binary(version), "export", "template"))).YAML(), "apply", "--filename", "-")
	c.run(version)
}

// remove adds the container's log to those that are kept.
func (c *container) remove() error {
	c.isRunning = false
	const script = `mkdir -p "$1" && docker logs "$0" >>"$1/$0.log" 2>&1; docker rm --force "$0"`
	return whileEnding("sh", "-c", script, c.id, filepath.Join(c.root, "out", "container-logs"))
}

// halt ends the container as the kubelet does.
func (c *container) halt() {
	if !c.isRunning {
		return
	}
	c.must("", "docker", "stop", "-t", "45", c.id)
	c.Expect(c.inspect(".State.ExitCode")).To(Equal("0"))
	c.Expect(c.must("", "sh", "-c", `docker logs "$0" 2>&1`, c.id)).NotTo(Or(ContainSubstring("is forbidden"), ContainSubstring("read-only file system")))
	c.Expect(c.remove()).To(Succeed())
}

func (c *container) inspect(field string) string {
	return strings.TrimSpace(c.must("", "docker", "inspect", "--format", "{{"+field+"}}", c.id))
}

const service = "armguard-webhook-service"

func (c *container) run(tag string) {
	c.halt()
	installed := c.deployment()
	pod := installed.Spec.Template.Spec
	manager := pod.Containers[0]
	c.Expect(manager.Image).To(Equal(repository + tag))
	authorities, err := c.IssueCertificate(c.ctx)
	c.Expect(err).NotTo(HaveOccurred())
	server, err := url.Parse(c.Config.Host)
	c.Expect(err).NotTo(HaveOccurred())

	args := []string{
		"run", "--detach", "--name", c.id, "--network", c.name, "--pull", "never",
		"--env", "KUBERNETES_SERVICE_HOST=" + server.Hostname(), "--env", "KUBERNETES_SERVICE_PORT=" + server.Port(),
		fmt.Sprint("--read-only=", *manager.SecurityContext.ReadOnlyRootFilesystem), "--cap-drop", string(manager.SecurityContext.Capabilities.Drop[0]),
		"--security-opt", fmt.Sprint("no-new-privileges=", !*manager.SecurityContext.AllowPrivilegeEscalation),
		c.volume("/var/run/secrets/kubernetes.io/serviceaccount", map[string]string{"token": c.token(&pod), "ca.crt": string(c.Config.CAData), "namespace": namespace}),
	}
	for _, mount := range manager.VolumeMounts {
		volume := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		args = append(args, c.volume(mount.MountPath, c.filesOf(&pod, volume)))
	}
	c.isRunning = true
	c.must("", "docker", slices.Concat(args, []string{manager.Image}, cluster.ArgumentsOf(installed))...)
	c.Expect(c.inspect(".Config.User")).To(MatchRegexp(`^[1-9]\d*:`), "runAsNonRoot needs a number")
	c.expectNoWayOut()

	address := c.inspect(fmt.Sprintf("(index .NetworkSettings.Networks %q).IPAddress", c.name))
	for _, probe := range []*corev1.Probe{manager.LivenessProbe, manager.ReadinessProbe} {
		endpoint := fmt.Sprintf("http://%s%s", net.JoinHostPort(address, fmt.Sprint(portOf(&manager, probe.HTTPGet.Port.StrVal))), probe.HTTPGet.Path)
		c.Eventually(c.statusOf).WithArguments(endpoint).WithTimeout(c.scaled(shortWait)).WithPolling(200*time.Millisecond).Should(Equal(http.StatusOK), endpoint)
	}
	c.connect(address, portOf(&manager, "webhook-server"), authorities)
}

// volume returns the flag that mounts some files. Anyone may read them, as in a pod.
func (c *container) volume(path string, files map[string]string) string {
	dir := c.t.TempDir()
	c.Expect(os.Chmod(dir, 0o755)).To(Succeed())
	for name, text := range files {
		c.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)).To(Succeed())
	}
	return "--volume=" + dir + ":" + path + ":ro"
}

func (c *container) token(pod *corev1.PodSpec, flags ...string) string {
	return strings.TrimSpace(c.m.kubectl("", append([]string{"create", "token", pod.ServiceAccountName, "--namespace", namespace}, flags...)...))
}

func (c *container) filesOf(pod *corev1.PodSpec, volume corev1.Volume) map[string]string {
	if volume.Projected != nil {
		wanted := volume.Projected.Sources[0].ServiceAccountToken
		return map[string]string{wanted.Path: c.token(pod, "--audience", wanted.Audience)}
	}
	if volume.Secret != nil {
		var stored corev1.Secret
		c.Expect(c.Admin.Get(c.ctx, client.ObjectKey{Namespace: namespace, Name: volume.Secret.SecretName}, &stored)).To(Succeed())
		return map[string]string{corev1.TLSCertKey: string(stored.Data[corev1.TLSCertKey]), corev1.TLSPrivateKeyKey: string(stored.Data[corev1.TLSPrivateKeyKey])}
	}
	var stored corev1.ConfigMap
	c.Expect(c.Admin.Get(c.ctx, client.ObjectKey{Namespace: namespace, Name: volume.ConfigMap.Name}, &stored)).To(Succeed())
	return stored.Data
}

// expectNoWayOut reads the engine's setting, and sends nothing.
func (c *container) expectNoWayOut() {
	c.Expect(c.inspect("len .NetworkSettings.Networks")).To(Equal("1"))
	c.Expect(c.must("", "docker", "network", "inspect", "--format", "{{.Internal}}", c.name)).To(Equal("true\n"))
}

func portOf(manager *corev1.Container, name string) int32 {
	return manager.Ports[slices.IndexFunc(manager.Ports, func(port corev1.ContainerPort) bool { return port.Name == name })].ContainerPort
}

func (c *container) statusOf(endpoint string) (int, error) {
	request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, endpoint, nil)
	if err != nil {
		return 0, err
	}
	// This transport has no proxy.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// connect leads the Service to the container, has the webhooks trust it, and returns once the API server gets through.
func (c *container) connect(address string, port int32, authority []byte) {
	c.m.kubectl("", "patch", "service/"+service, "--namespace", namespace, "--type=merge", "--patch",
		fmt.Sprintf(`{"spec": {"type": "ExternalName", "externalName": %q, "clusterIP": null, "clusterIPs": null}}`, address))
	for _, kind := range []string{"mutating", "validating"} {
		configuration := kind + "webhookconfiguration/armguard-" + kind + "-webhook-configuration"
		var webhooks []string
		for name := range strings.FieldsSeq(c.m.kubectl("", "get", configuration, "--output", "jsonpath={.webhooks[*].name}")) {
			webhooks = append(webhooks, fmt.Sprintf(`{"name": %q, "clientConfig": {"caBundle": %q, "service": {"port": %d}}}`,
				name, base64.StdEncoding.EncodeToString(authority), port))
		}
		c.m.kubectl("", "patch", configuration, "--patch", `{"webhooks": [`+strings.Join(webhooks, ", ")+`]}`)
	}
	c.awaitWebhook()
}
