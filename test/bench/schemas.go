//go:build bench

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

// writeSchemas gives kubeconform the schema of each version of the CRDs of Cluster API, CAPZ and ASO.
func writeSchemas(ctx context.Context, dir string) error {
	folders := []string{filepath.Join("bin", "tools", "aso-manifests", "crds")}
	for _, project := range [][2]string{{moddir.CAPZ, "."}, {moddir.CAPI, "."}, {moddir.CAPI, "controlplane/kubeadm"}} {
		module, err := moddir.Find(ctx, project[0])
		if err != nil {
			return err
		}
		folders = append(folders, filepath.Join(module.Dir, project[1], "config", "crd", "bases"))
	}
	for _, folder := range folders {
		files, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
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
