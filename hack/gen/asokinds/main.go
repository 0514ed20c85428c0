// Command asokinds writes the table of ASO's kinds to the given file.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capz-armguard/armguard/internal/target/asokinds"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: asokinds OUT_FILE")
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
	table := asokinds.Table{Version: aso.Version}
	if table.InstalledByCAPZ, err = installedByCAPZ(ctx); err != nil {
		return err
	}
	if table.Kinds, err = readKinds(aso.Dir); err != nil {
		return err
	}
	if err := addPlurals(aso.Dir, table.Kinds); err != nil {
		return err
	}
	data, err := json.MarshalIndent(table, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(out, append(data, '\n'), 0o600)
}

func installedByCAPZ(ctx context.Context) (string, error) {
	capz, err := moddir.Find(ctx, moddir.CAPZ)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(capz.Dir, "config", "aso", "kustomization.yaml"))
	if err != nil {
		return "", err
	}
	match := regexp.MustCompile(`--crd-pattern=(.+);\$\{ADDITIONAL_ASO_CRDS`).FindSubmatch(text)
	if match == nil {
		return "", errors.New("CAPZ's config/aso/kustomization.yaml no longer has the --crd-pattern that was expected")
	}
	return string(match[1]), nil
}

// readKinds merges the API versions of each kind, which must agree in all but their fields.
func readKinds(root string) ([]*asokinds.Kind, error) {
	dirs, err := filepath.Glob(filepath.Join(root, "api", "*", "v[0-9]*"))
	if err != nil {
		return nil, err
	}
	merged := map[string]*asokinds.Kind{}
	fields := map[string]map[string]bool{}
	for _, dir := range dirs {
		source, err := parseSource(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		for _, kindName := range source.Kinds() {
			kind := source.describe(kindName)
			name := kind.Group + "/" + kind.Name
			if first := merged[name]; first == nil {
				fields[name] = map[string]bool{}
			} else if err := reconcile(first, kind); err != nil {
				return nil, fmt.Errorf("%s: %w", dir, err)
			}
			merged[name] = kind
			source.walkSpec(kind.Name, func(path string, isReference bool) {
				// A path counts only if it is a reference in every version that has it.
				soFar, seen := fields[name][path]
				fields[name][path] = isReference && (soFar || !seen)
			})
		}
	}
	for name, kind := range merged {
		maps.DeleteFunc(fields[name], func(_ string, isReference bool) bool { return !isReference })
		kind.References = slices.Sorted(maps.Keys(fields[name]))
	}
	if len(merged) == 0 {
		return nil, errors.New("no kinds found in ASO's api folder")
	}
	return slices.SortedFunc(maps.Values(merged), func(a, b *asokinds.Kind) int {
		return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name))
	}), nil
}

// reconcile carries over what only some versions state, and fails on a contradiction.
func reconcile(earlier, later *asokinds.Kind) error {
	later.FixedName = cmp.Or(later.FixedName, earlier.FixedName)
	later.GeneratedName = later.GeneratedName || earlier.GeneratedName
	expected := *earlier
	expected.FixedName = later.FixedName
	expected.GeneratedName = later.GeneratedName
	if earlier.Type.Is(later.Type) {
		expected.Type = later.Type
	}
	if !reflect.DeepEqual(&expected, later) {
		return fmt.Errorf("versions disagree: %+v and %+v", *earlier, *later)
	}
	return nil
}
