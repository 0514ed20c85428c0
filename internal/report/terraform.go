package report

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
)

var (
	notInIdentifier = regexp.MustCompile(`[^a-z0-9]+`)
	hclTemplate     = strings.NewReplacer("${", "$${", "%{", "%%{")
)

// WriteTerraform writes one import block for each ID. The AzAPI provider's one resource type takes any of them.
func (inv *Inventory) WriteTerraform(w io.Writer) error {
	out := bufio.NewWriter(w)
	imported, taken, lastNumber := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, r := range inv.Resources {
		if r.ID == "" {
			fmt.Fprintf(out, "# Left out, %s: %s\n\n", r.source(), r.unknown())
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
		fmt.Fprintf(out, "# %s\nimport {\n  to = azapi_resource.%s\n  id = %s\n}\n\n", r.source(), address, hclTemplate.Replace(strconv.Quote(r.ID)))
	}
	return out.Flush()
}
