//go:build bench

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/moddir"
)

const fleetSize, fileRounds = 2000, 9

// command is one that is measured. It fails the run unless it exits with 0.
type command struct {
	args  []string
	times []time.Duration
	peaks []float64
}

func (c *command) run(ctx context.Context) error {
	cmd := exec.CommandContext(ctx, filepath.Join("bin", "peak"), c.args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	var took time.Duration
	var kibibytes float64
	_, err = fmt.Sscan(string(out), &took, &kibibytes)
	c.times, c.peaks = append(c.times, took), append(c.peaks, kibibytes/1024)
	return err
}

func (c *command) time() time.Duration { return median(c.times) }
func (c *command) mebibytes() float64  { return median(c.peaks) }

func measureFiles(ctx context.Context, results *table, otherFleet string) error {
	dir, err := os.MkdirTemp("", "armguard-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	in := func(name string) string { return filepath.Join(dir, name) }
	if err := errors.Join(
		writeFleet(in("one"), 1, 1), writeFleet(in("fleet"), fleetSize, 1), writeFleet(in("joined"), fleetSize, fleetSize),
		writeFleet(in("tenfold"), 10*fleetSize, 1), writeSchemas(ctx, dir),
	); err != nil {
		return err
	}

	validate := func(path string) *command {
		return &command{args: []string{filepath.Join("bin", "armguard"), "validate", "--strict", path}}
	}
	compared := cmp.Or(otherFleet, in("fleet"))
	ours, one, fleet, joined, tenfold := validate(compared), validate(in("one")), validate(in("fleet")), validate(in("joined")), validate(in("tenfold"))
	peer := &command{args: []string{
		filepath.Join("bin", "tools", "kubeconform"), "-schema-location", in("{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"), compared,
	}}
	// They take turns, so that a slow minute of the machine falls on all alike.
	for round := range fileRounds {
		log.Printf("validate: round %d of %d", round+1, fileRounds)
		for _, c := range []*command{peer, ours, one, joined, fleet, tenfold} {
			if err := c.run(ctx); err != nil {
				return err
			}
		}
	}

	results.ratio("validate, fleet: kubeconform / armguard", peer.time(), ours.time(), atLeast(1.5))
	results.add("validate, fleet: peak memory", fmt.Sprintf("kubeconform: %.0f MiB", peer.mebibytes()), ours.mebibytes(), " MiB", atMost(150))
	results.ratio("validate, tenfold / fleet: time", tenfold.time(), fleet.time(), atMost(11))
	results.add("validate, tenfold / fleet: memory", fmt.Sprintf("%.0f MiB / %.0f MiB", tenfold.mebibytes(), fleet.mebibytes()),
		tenfold.mebibytes()/fleet.mebibytes(), "x", atMost(11))
	results.ratio("validate, one file / many", joined.time(), fleet.time(), atMost(1.05))
	results.add("validate, one cluster", "", milliseconds(one.time()), " ms", atMost(80))
	return nil
}

// writeSchemas gives kubeconform the schema of each version of Cluster API's and CAPZ's CRDs.
func writeSchemas(ctx context.Context, dir string) error {
	for _, project := range [][2]string{{moddir.CAPZ, "."}, {moddir.CAPI, "."}, {moddir.CAPI, "controlplane/kubeadm"}} {
		module, err := moddir.Find(ctx, project[0])
		if err != nil {
			return err
		}
		files, err := filepath.Glob(filepath.Join(module.Dir, project[1], "config", "crd", "bases", "*.yaml"))
		for _, file := range files {
			err = errors.Join(err, writeSchemasOf(file, dir))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeSchemasOf(file, dir string) error {
	var crd apiextensionsv1.CustomResourceDefinition
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &crd)
	}
	for _, version := range crd.Spec.Versions {
		schema, marshalErr := json.Marshal(version.Schema.OpenAPIV3Schema)
		name := strings.ToLower(crd.Spec.Names.Kind) + "_" + version.Name + ".json"
		err = errors.Join(err, marshalErr, os.WriteFile(filepath.Join(dir, name), schema, 0o600))
	}
	return err
}
