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
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const loopback = "127.0.0.1"

// process is a manager: Cluster API's, CAPZ's or armguard's.
type process struct {
	name                                 string
	webhookPort, healthPort, metricsPort int

	log    string
	cmd    *exec.Cmd
	exited chan struct{}
}

func (c *Cluster) newProcess(ctx context.Context, name string) (*process, error) {
	p := &process{name: name, log: filepath.Join(c.dir, name+".log"), exited: make(chan struct{})}
	for _, port := range []*int{&p.webhookPort, &p.healthPort, &p.metricsPort} {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(0))
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Only at the end, so that the three differ.
		*port = listener.Addr().(*net.TCPAddr).Port
	}
	return p, nil
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func (c *Cluster) start(p *process, kubeconfig, binary string, args ...string) error {
	log, err := os.Create(p.log)
	if err != nil {
		return err
	}
	defer log.Close()
	// The process outlives the context of whoever starts it, and ends in kill.
	p.cmd = exec.CommandContext(context.Background(), binary, append(args,
		"--webhook-port", strconv.Itoa(p.webhookPort), "--webhook-cert-dir", c.dir, "--health-addr", address(p.healthPort),
		"--diagnostics-address", address(p.metricsPort), "--insecure-diagnostics",
	)...)
	// Nothing is inherited, least of all Azure credentials.
	p.cmd.Env = []string{"KUBECONFIG=" + kubeconfig}
	p.cmd.Stdout, p.cmd.Stderr = log, log
	if err := p.cmd.Start(); err != nil {
		return err
	}
	c.processes = append(c.processes, p)
	go func() {
		_ = p.cmd.Wait() // The log says why.
		close(p.exited)
	}()
	return nil
}

func (p *process) waitUntilReady(ctx context.Context) error {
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
func (p *process) Log() string {
	data, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.exited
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
