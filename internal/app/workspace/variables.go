package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/capz-armguard/armguard/internal/source/manifest"
)

// loadVariables lets those of --substitute win over those of the configuration.
func (w *Workspace) loadVariables() error {
	configured := func(name string) (string, bool) {
		value, isSet := w.Config.Variables[name]
		return value, isSet
	}
	w.variables = nil
	if !w.Substitutes {
		if len(w.Config.Variables) > 0 {
			w.variables = configured
		}
		return nil
	}
	ofClusterctl, err := clusterctlVariables()
	if err != nil {
		return err
	}
	w.variables = func(name string) (string, bool) {
		if value, isSet := ofClusterctl(name); isSet {
			return value, true
		}
		return configured(name)
	}
	return nil
}

// clusterctlVariables looks in the environment, and then in clusterctl's configuration, whose keys have no letter case.
func clusterctlVariables() (manifest.Variables, error) {
	home, _ := os.UserHomeDir() // Without one there is no such file.
	configHome, _ := os.UserConfigDir()
	configured := map[string]string{}
	for _, dir := range []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), configHome), "cluster-api"), filepath.Join(home, ".cluster-api")} {
		path := filepath.Join(dir, "clusterctl.yaml")
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || !filepath.IsAbs(path) {
			continue
		} else if err != nil {
			return nil, err
		}
		var settings map[string]yaml.Node
		if yaml.Unmarshal(data, &settings) != nil {
			return nil, fmt.Errorf("%s: not a YAML mapping", path) // The cause could quote a secret.
		}
		for name, node := range settings {
			configured[strings.ToLower(name)] = node.Value
		}
		break
	}
	return func(name string) (string, bool) {
		if value, isSet := os.LookupEnv(name); isSet {
			return value, true
		}
		value, isSet := configured[strings.ToLower(name)]
		return value, isSet
	}, nil
}
