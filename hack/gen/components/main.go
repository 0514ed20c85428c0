// Command components prints the components of a release, with clusterctl's variables. It takes the default image.
package main

import (
	"log"
	"os"

	"github.com/capz-armguard/armguard/internal/app/install"
	"github.com/capz-armguard/armguard/internal/live/kindfilter"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: components IMAGE")
	}
	text, err := install.Render(install.Options{
		Namespace:  install.DefaultNamespace,
		Image:      "${ARMGUARD_IMAGE:=" + os.Args[1] + "}",
		Mode:       "${ARMGUARD_MODE:=enforce}",
		CRDPattern: kindfilter.DefaultPattern,
		FeatureGates: "MachinePool=${EXP_MACHINE_POOL:=true},ARMOwner=${ARMGUARD_ARM_OWNER:=true}," +
			"AzureLookup=${ARMGUARD_AZURE_LOOKUP:=true},RuntimeHooks=${ARMGUARD_RUNTIME_HOOKS:=false}",
	})
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	if err != nil {
		log.Fatal(err)
	}
}
