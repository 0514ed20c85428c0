package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const loopback = "127.0.0.1"

// Process is a manager: one of Cluster API's, CAPZ's, ASO's or armguard's.
type Process struct {
	name                                               string
	webhookPort, healthPort, metricsPort, profilerPort int

	command, environment []string
	kubeconfig, log      string
	cmd                  *exec.Cmd
	exited               chan struct{}
}

func (c *Cluster) newProcess(ctx context.Context, name string) (*Process, error) {
	p := &Process{name: name, log: filepath.Join(c.dir, name+".log")}
	for _, port := range []*int{&p.webhookPort, &p.healthPort, &p.metricsPort, &p.profilerPort} {
		var err error
		if *port, err = freePort(ctx); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// givenPorts stay taken, since a process may start long after it has been given its ports.
var givenPorts sync.Map

func freePort(ctx context.Context) (int, error) {
	for {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(0))
		if err != nil {
			return 0, err
		}
		port := listener.Addr().(*net.TCPAddr).Port
		if err := listener.Close(); err != nil {
			return 0, err
		}
		if _, isTaken := givenPorts.LoadOrStore(port, true); !isTaken {
			return port, nil
		}
	}
}

// checkRunning fails with the end of the log if the process has exited.
func (p *Process) checkRunning() error {
	select {
	case <-p.exited:
		log := p.Log()
		return fmt.Errorf("%s has ended with %s:\n%s", p.name, p.cmd.ProcessState, log[max(0, len(log)-3000):])
	default:
		return nil
	}
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func (c *Cluster) start(p *Process, kubeconfig, binary string, args ...string) error {
	p.kubeconfig, p.command = kubeconfig, slices.Concat([]string{binary}, args, []string{
		"--webhook-port", strconv.Itoa(p.webhookPort), "--webhook-cert-dir", c.certificateDir(), "--health-addr", address(p.healthPort),
		"--diagnostics-address", address(p.metricsPort), "--insecure-diagnostics",
	})
	return c.launch(p)
}

func (c *Cluster) launch(p *Process) error {
	log, err := os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	// The process outlives the context of whoever starts it, and ends in Kill.
	p.cmd = exec.CommandContext(context.Background(), p.command[0], p.command[1:]...)
	// Nothing is inherited, least of all Azure credentials.
	p.cmd.Env = append([]string{"KUBECONFIG=" + p.kubeconfig}, p.environment...)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return err
	}
	p.exited = make(chan struct{})
	c.lock.Lock()
	defer c.lock.Unlock()
	c.processes = append(c.processes, p)
	go func() {
		_ = p.cmd.Wait() // The log says why.
		close(p.exited)
	}()
	return nil
}

// WaitUntilReady waits for /readyz.
func (p *Process) WaitUntilReady(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		select {
		case <-p.exited:
			return false, errors.New("it has exited")
		default:
			_, err := fetch(ctx, p.healthPort, "/readyz")
			return err == nil, nil
		}
	})
	if err != nil {
		return fmt.Errorf("%s is not ready: %w\n%s", p.name, err, p.Log())
	}
	return nil
}

// Log returns what the process has printed.
func (p *Process) Log() string {
	data, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

// Kill ends the process and leaves its webhooks registered.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.exited
}

// Restart kills the process and starts it again at the same addresses, as the kubelet does with a container.
func (c *Cluster) Restart(p *Process) error {
	p.Kill()
	return c.launch(p)
}

// Terminate asks the process to end, as the kubelet does, and returns its exit status.
func (p *Process) Terminate() (int, error) {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return 0, err
	}
	<-p.exited
	return p.cmd.ProcessState.ExitCode(), nil
}

// PID is the process's ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// WebhookAddress is the host and port of the webhooks.
func (p *Process) WebhookAddress() string { return address(p.webhookPort) }

// Probe returns the body of /healthz or /readyz, and an error unless it passes.
func (p *Process) Probe(ctx context.Context, path string) (string, error) {
	return fetch(ctx, p.healthPort, path)
}

// Metrics returns the metrics as text.
func (p *Process) Metrics(ctx context.Context) (string, error) {
	return fetch(ctx, p.metricsPort, "/metrics")
}

// CPUProfile profiles a manager of armguard for some whole seconds.
func (p *Process) CPUProfile(ctx context.Context, length time.Duration) ([]byte, error) {
	profile, err := fetch(ctx, p.profilerPort, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", length.Seconds()))
	return []byte(profile), err
}

// HeapProfile says what a manager of armguard holds in memory.
func (p *Process) HeapProfile(ctx context.Context) ([]byte, error) {
	profile, err := fetch(ctx, p.profilerPort, "/debug/pprof/heap?gc=1")
	return []byte(profile), err
}

func fetch(ctx context.Context, port int, path string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address(port)+path, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}
