// Command armguard checks Cluster API manifests for Azure, in files and at admission.
package main

import (
	"os"

	"github.com/capz-armguard/armguard/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
