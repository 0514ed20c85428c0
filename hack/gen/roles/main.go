// Command roles writes the names of Azure's built-in roles, by GUID, to the file in its argument. It takes them from
// an answer of Azure that is among the recordings in ASO's module.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path"

	"github.com/capz-armguard/armguard/internal/testkit/recordings"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: roles OUT_FILE")
	}
	roles, err := recordings.BuiltInRoles(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	names := map[string]string{}
	for _, role := range roles {
		names[path.Base(role.ID)] = role.Properties.Name
	}
	text, err := json.MarshalIndent(names, "", "")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[1], append(text, '\n'), 0o600); err != nil {
		log.Fatal(err)
	}
}
