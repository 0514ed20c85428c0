// Package guest runs a Docker engine in a virtual machine, for a host whose own engine refuses privileged containers.
// QEMU emulates the machine in software, and so needs no privilege. The guest reaches nothing but the test's listeners.
package guest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// Programs is where the guest has the second of its disks.
const Programs = "/programs"

// These agree with hack/kind/guest-init.sh.
const (
	enginePort  = 2375
	exitAddress = "10.0.2.100"
)

var exitPorts = []int{8001, 8002}

// Options say what to boot.
type Options struct {
	// Disks is the folder that hack/kind/guest-disks.sh has written.
	Disks string
	// Console is the file that gets the output of the kernel and the engine.
	Console string
	// Ports is how many ports of the guest's loopback the host's loopback leads to.
	Ports int
	// KeepsChanges writes to the disk. Otherwise what the guest changes ends with it.
	KeepsChanges bool
}

// Guest is a running machine.
type Guest struct {
	// DockerHost is the engine's address, as DOCKER_HOST takes it.
	DockerHost string
	// Ports have the same numbers on the host as in the guest.
	Ports []int

	kill   context.CancelFunc
	exited chan struct{}
	// sockets is a folder with a short path, as Unix sockets need. listeners counts those in it.
	sockets   string
	listeners int
}

// Boot returns once the engine answers. The machine runs until Stop, or until this process ends in any way.
func Boot(ctx context.Context, o Options) (*Guest, error) {
	ports, err := freePorts(ctx, 1+o.Ports)
	if err != nil {
		return nil, err
	}
	g := &Guest{DockerHost: fmt.Sprint("tcp://127.0.0.1:", ports[0]), Ports: ports[1:], exited: make(chan struct{})}
	if g.sockets, err = os.MkdirTemp("/tmp", "armguard-guest-"); err != nil {
		return nil, err
	}
	// The machine outlasts ctx, so that an interrupted test can still read its logs.
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	g.kill = kill
	qemu := exec.CommandContext(running, "qemu-system-x86_64", g.arguments(o, ports[0])...)
	qemu.Dir = o.Disks
	qemu.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	qemu.WaitDelay = time.Second

	booting, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() {
		// The signal above comes when the thread that started the child ends.
		runtime.LockOSThread()
		defer close(g.exited)
		out, err := qemu.CombinedOutput()
		fail(errors.Join(fmt.Errorf("QEMU has ended: %s", out), err))
	}()
	if err := g.awaitEngine(booting); err != nil {
		return nil, errors.Join(fmt.Errorf("booting the guest, whose console is in %s: %w", o.Console, err), g.Stop())
	}
	return g, nil
}

func (g *Guest) arguments(o Options, engine int) []string {
	network := []string{"user,id=net,restrict=on,ipv6=off", fmt.Sprintf("hostfwd=tcp:127.0.0.1:%d-:%d", engine, enginePort)}
	for _, port := range g.Ports {
		network = append(network, fmt.Sprintf("hostfwd=tcp:127.0.0.1:%[1]d-:%[1]d", port))
	}
	for _, port := range exitPorts {
		network = append(network, fmt.Sprintf("guestfwd=tcp:%s:%d-cmd:socat -lf/dev/null - UNIX-CONNECT:%s", exitAddress, port, g.socket(port)))
	}
	root := "file=root.img,format=raw,if=virtio,cache=unsafe"
	if !o.KeepsChanges {
		root += ",snapshot=on"
	}
	return []string{
		"-nodefaults", "-no-reboot", "-display", "none", "-serial", "file:" + o.Console,
		"-accel", "tcg,thread=multi,tb-size=2048", "-smp", fmt.Sprint(min(runtime.NumCPU(), 8)), "-m", "10G",
		// Without string and AES instructions and a fifth level of paging, programs take ways that are quicker to emulate.
		"-cpu", "max,-erms,-fsrm,-aes,-vaes,-la57",
		"-kernel", "kernel", "-initrd", "initrd",
		// Code that is always loaded at the same address is translated once. The other clocks are devices, and slow to read.
		"-append", "root=/dev/vda rw console=ttyS0 quiet panic=-1 net.ifnames=0 mitigations=off apparmor=0 audit=0 init_on_alloc=0 " +
			"norandmaps tsc=reliable init=/usr/bin/tini -- /guest-init.sh",
		"-drive", root, "-drive", "file=programs.img,format=raw,if=virtio,readonly=on",
		"-netdev", strings.Join(network, ","), "-device", "virtio-net-pci,netdev=net,romfile=", "-device", "virtio-rng-pci",
	}
}

func (g *Guest) awaitEngine(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	for {
		// QEMU accepts a connection long before the guest can answer it.
		attempt, cancel := context.WithTimeout(ctx, 3*time.Second)
		err := exec.CommandContext(attempt, "docker", "--host", g.DockerHost, "version").Run()
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(time.Second):
		}
	}
}

// Stop pulls the plug, and returns once QEMU has ended.
func (g *Guest) Stop() error {
	g.kill()
	<-g.exited
	return os.RemoveAll(g.sockets)
}

// Listen returns a listener that the guest's containers reach at their gateway.
func (g *Guest) Listen(ctx context.Context, gateway net.IP) (net.Listener, error) {
	if g.listeners == len(exitPorts) {
		return nil, fmt.Errorf("the guest has only %d ports that lead out", len(exitPorts))
	}
	port := exitPorts[g.listeners]
	g.listeners++
	socket, err := new(net.ListenConfig).Listen(ctx, "unix", g.socket(port))
	if err != nil {
		return nil, err
	}
	return exit{Listener: socket, address: &net.TCPAddr{IP: gateway, Port: port}}, nil
}

func (g *Guest) socket(port int) string { return filepath.Join(g.sockets, fmt.Sprint(port)) }

// exit is a listener on the host, under the address that it has in the guest.
type exit struct {
	net.Listener
	address net.Addr
}

func (e exit) Addr() net.Addr { return e.address }

func freePorts(ctx context.Context, count int) ([]int, error) {
	var ports []int
	for range count {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Only then, so that the next gets another port.
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
