package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/capz-armguard/armguard/internal/asokinds"
)

var webhookMarker = regexp.MustCompile(`path=/validate-\S+-(\w+),\S+,groups=([\w.]+),resources=(\w+),`)

// addPlurals takes them from the markers of ASO's own webhooks, since the module has no CRDs.
func addPlurals(root string, kinds []*asokinds.Kind) error {
	files, err := filepath.Glob(filepath.Join(root, "api", "*", "v[0-9]*", "webhook", "*.go"))
	if err != nil {
		return err
	}
	plurals := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		for _, match := range webhookMarker.FindAllStringSubmatch(string(text), -1) {
			plurals[match[2]+"/"+match[1]] = match[3]
		}
	}
	for _, kind := range kinds {
		if kind.Plural = plurals[kind.Group+"/"+strings.ToLower(kind.Name)]; kind.Plural == "" {
			return fmt.Errorf("no webhook marker gives the plural of %s", kind.GroupKind())
		}
	}
	return nil
}
