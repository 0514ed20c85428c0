package output

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/capz-armguard/armguard/internal/arm/armid"
	"github.com/capz-armguard/armguard/internal/base/printable"
)

var (
	notInIdentifier = regexp.MustCompile(`[^a-z0-9]+`)
	hclTemplate     = strings.NewReplacer("${", "$${", "%{", "%%{")
)

// terraformProvider is needed since Terraform would look for the provider among HashiCorp's own.
const terraformProvider = `terraform {
  required_providers {
    azapi = {
      source = "Azure/azapi"
    }
  }
}

`

// WriteTerraform writes one import block for each ID. The AzAPI provider's one resource type takes any of them.
func (inv *Inventory) WriteTerraform(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, terraformProvider)
	imported := map[string]bool{}
	taken := map[string]bool{}
	lastNumber := map[string]int{}
	for _, r := range inv.Resources {
		if r.ID == "" {
			fmt.Fprintf(out, "# Left out, %s: %s\n\n", r.source(), r.unknown())
			continue
		}
		if r.Random {
			fmt.Fprintf(out, "# Left out, %s: Cluster API will put random characters in its ID\n\n", r.source())
			continue
		}
		if r.Type.Is(armid.GalleryImageVersion) && strings.EqualFold(path.Base(r.ID), "latest") {
			fmt.Fprintf(out, "# Left out, %s: the latest version of an image is no resource\n\n", r.source())
			continue
		}
		if imported[strings.ToLower(r.ID)] {
			continue
		}
		imported[strings.ToLower(r.ID)] = true

		base := strings.Trim(notInIdentifier.ReplaceAllString(strings.ToLower(path.Base(string(r.Type))+"_"+r.name), "_"), "_")
		if base == "" || base[0] <= '9' {
			base = "_" + base
		}
		address := base
		for taken[address] {
			lastNumber[base]++
			address = base + "_" + strconv.Itoa(lastNumber[base]+1)
		}
		taken[address] = true
		id := printable.WithoutCommands(hclTemplate.Replace(strconv.Quote(r.ID)))
		fmt.Fprintf(out, "# %s\nimport {\n  provider = azapi\n\n  to = azapi_resource.%s\n  id = %s\n}\n\n", r.source(), address, id)
	}
	return out.Flush()
}
