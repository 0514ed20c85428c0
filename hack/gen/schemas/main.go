// Command schemas writes the schemas of CAPZ's and armguard's CRDs, without their descriptions, into the given folder.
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

	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/moddir"
	"github.com/capz-armguard/armguard/internal/schema"
)

type crd struct {
	Spec struct {
		Group    string
		Names    struct{ Kind string }
		Versions []struct {
			Name   string
			Served bool
			Schema struct{ OpenAPIV3Schema map[string]any }
		}
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: schemas OUT_DIR")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(out string) error {
	capz, err := moddir.Find(context.Background(), moddir.CAPZ)
	if err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(capz.Dir, "config", "crd", "bases", "*.yaml"))
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return errors.New("CAPZ's module has no CRDs in config/crd/bases")
	}
	own, err := filepath.Glob(filepath.Join("config", "crd", "armguard.*.yaml"))
	if err != nil {
		return err
	}
	for _, file := range append(files, own...) {
		if err := convert(file, out); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

func convert(file, out string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var definition crd
	if err := yaml.Unmarshal(data, &definition); err != nil {
		return err
	}
	for _, version := range definition.Spec.Versions {
		if !version.Served {
			continue
		}
		dropInert(version.Schema.OpenAPIV3Schema)
		data, err := json.MarshalIndent(version.Schema.OpenAPIV3Schema, "", " ")
		if err != nil {
			return err
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&schema.Schema{}); err != nil {
			return fmt.Errorf("the schema package must learn a keyword: %w", err)
		}
		name := definition.Spec.Names.Kind + "." + version.Name + "." + definition.Spec.Group + ".json"
		if err := os.WriteFile(filepath.Join(out, name), append(data, '\n'), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// dropInert removes the keywords that change no verdict.
func dropInert(node map[string]any) {
	delete(node, "description")
	delete(node, "x-kubernetes-map-type")
	if node["x-kubernetes-int-or-string"] == true {
		delete(node, "anyOf")
	}
	children := []any{node["items"], node["additionalProperties"]}
	if properties, ok := node["properties"].(map[string]any); ok {
		for _, property := range properties {
			children = append(children, property)
		}
	}
	for _, child := range children {
		if child, ok := child.(map[string]any); ok {
			dropInert(child)
		}
	}
}
