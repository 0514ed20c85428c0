// Command roles writes the names of Azure's built-in roles, by GUID, to the file in its argument. It takes them from
// an answer of Azure that is among the recordings in ASO's module.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

// recording is one in which ASO lists all role definitions.
const recording = "internal/controllers/recordings/Test_Insights_ScheduledQueryRule_20250101preview_CRUD.yaml"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: roles OUT_FILE")
	}
	names, err := builtInRoles()
	if err != nil {
		log.Fatal(err)
	}
	text, err := json.MarshalIndent(names, "", "")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], append(text, '\n'), 0o600); err != nil {
		log.Fatal(err)
	}
}

func builtInRoles() (map[string]string, error) {
	module, err := moddir.Find(context.Background(), moddir.ASO)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(module.Dir, recording))
	if err != nil {
		return nil, err
	}
	var cassette struct {
		Interactions []struct {
			Response struct{ Body string }
		}
	}
	if err := yaml.Unmarshal(text, &cassette); err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, interaction := range cassette.Interactions {
		var list struct {
			Value []struct {
				Name       string
				Properties struct{ RoleName, Type string }
			}
		}
		_ = json.Unmarshal([]byte(interaction.Response.Body), &list) // Most answers are something else.
		for _, role := range list.Value {
			if role.Properties.Type == "BuiltInRole" {
				names[role.Name] = role.Properties.RoleName
			}
		}
	}
	if len(names) == 0 {
		return nil, errors.New(recording + " no longer lists the roles; name another recording that has \"roleName\"")
	}
	return names, nil
}
