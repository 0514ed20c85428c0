// Command armguard checks Cluster API manifests for Azure, in files and at admission.
package main

import (
	"os"

	_ "golang.org/x/crypto/x509roots/fallback" // The image has no certificate authorities of its own.

	"github.com/capz-armguard/armguard/internal/app/cli"
)

func main() {
	os.Exit(cli.Main())
}
