// Command asoschemas writes the schema of the spec of every ASO kind and version into the given folder.
//
// ASO's module ships no CRDs, and controller-gen needs many minutes to make them all. So this reads the same markers
// from ASO's source, and a test compares the result with controller-gen's for the groups that the test clusters use.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: asoschemas OUT_DIR")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out string) error {
	aso, err := moddir.Find(ctx, moddir.ASO)
	if err != nil {
		return err
	}
	shared := map[string]*source{}
	for name, dir := range map[string]string{"genruntime": "pkg/genruntime", "core": "pkg/genruntime/core"} {
		if shared[name], err = parseSource(filepath.Join(aso.Dir, dir), shared); err != nil {
			return err
		}
	}
	groups, err := filepath.Glob(filepath.Join(aso.Dir, "api", "*"))
	if err != nil {
		return err
	}
	if len(groups) == 0 {
		return errors.New("ASO's module has no api folder")
	}
	for _, group := range groups {
		if err := writeGroup(group, shared, out); err != nil {
			return fmt.Errorf("%s: %w", group, err)
		}
	}
	return nil
}

// writeGroup writes one line for each kind and version: "KIND VERSION SCHEMA".
func writeGroup(dir string, shared map[string]*source, out string) error {
	versions, err := filepath.Glob(filepath.Join(dir, "v[0-9]*"))
	if err != nil || len(versions) == 0 {
		return err
	}
	var lines bytes.Buffer
	var group string
	for _, version := range versions {
		types, err := parseSource(version, shared)
		if err != nil {
			return err
		}
		group = types.Group
		for _, kind := range types.Kinds() {
			spec, err := types.schemaOfSpec(kind)
			if err != nil {
				return fmt.Errorf("%s %s: %w", kind, filepath.Base(version), err)
			}
			data, err := json.Marshal(spec)
			if err != nil {
				return err
			}
			fmt.Fprintf(&lines, "%s %s %s\n", kind, filepath.Base(version), data)
		}
	}
	return os.WriteFile(filepath.Join(out, group+".txt"), lines.Bytes(), 0o600)
}
