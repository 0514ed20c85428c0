//go:build bench

// Command bench measures armguard beside its peers, and prints each figure with its target. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
)

func main() {
	only := flag.String("only", "", `measure only "files", "manager", "facts" or "protection"`)
	fleet := flag.String("fleet", "", "a folder of manifests to measure beside the peer, in place of the generated fleet")
	azure := flag.String("azure", "examples/azure-policy/assignments.json,examples/azure-policy/definitions.json", "the files of an Azure Policy that denies SSH from anywhere, each a list, apart by commas")
	profiles := flag.String("profiles", "", "a folder to write the manager's CPU and heap profiles to")
	input := flag.String("write-input", "", "a new folder to write the generated manifests to, for profiling; nothing is measured")
	flag.Parse()
	if *input != "" {
		if err := writeInput(*input); err != nil {
			log.Fatal(err)
		}
		return
	}
	if !slices.Contains([]string{"", "files", "manager", "facts", "protection"}, *only) {
		log.Fatalf(`-only is %q, but must be "files", "manager", "facts" or "protection"`, *only)
	}
	if err := run(*only, *fleet, *profiles, strings.Split(*azure, ",")); err != nil {
		log.Fatal(err)
	}
}

func run(only, fleet, profiles string, azure []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var results table
	var err error
	wants := func(part string) bool { return err == nil && (only == "" || only == part) }
	if wants("files") {
		err = measureFiles(ctx, &results, fleet, azure)
	}
	if wants("manager") {
		err = measureManager(ctx, &results, profiles)
	}
	if wants("manager") {
		err = measureManagerWithClasses(ctx, &results)
	}
	if wants("manager") {
		err = measureSiblings(ctx, &results)
	}
	if wants("facts") {
		err = measureFacts(ctx, &results, azure, profiles)
	}
	if wants("protection") {
		err = measureProtection(ctx, &results)
	}
	_, printErr := fmt.Print(results.String())
	return errors.Join(err, printErr)
}
