package recordings

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"

	"github.com/capz-armguard/armguard/internal/target/facts"
	"github.com/capz-armguard/armguard/internal/testkit/moddir"
)

// ofRoles is a recording in which ASO lists all role definitions.
const ofRoles = "internal/controllers/recordings/Test_Insights_ScheduledQueryRule_20250101preview_CRUD.yaml"

// BuiltInRoles returns those that Azure has listed.
func BuiltInRoles(ctx context.Context) (roles []facts.Role, _ error) {
	module, err := moddir.Find(ctx, moddir.ASO)
	if err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(module.Dir, ofRoles))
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
	for _, interaction := range cassette.Interactions {
		var list struct{ Value []facts.Role }
		var kinds struct {
			Value []struct{ Properties struct{ Type string } }
		}
		// Most answers are something else.
		if body := []byte(interaction.Response.Body); json.Unmarshal(body, &list) != nil || json.Unmarshal(body, &kinds) != nil {
			continue
		}
		for i, role := range list.Value {
			if kinds.Value[i].Properties.Type == "BuiltInRole" {
				roles = append(roles, role)
			}
		}
	}
	if len(roles) == 0 {
		return nil, errors.New(ofRoles + " no longer lists the roles; name another recording that has \"roleName\"")
	}
	return roles, nil
}
