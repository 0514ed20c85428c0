package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/capz-armguard/armguard/internal/arm/azurepolicy"
	"github.com/capz-armguard/armguard/internal/base/printable"
	"github.com/capz-armguard/armguard/internal/source/manifest"
	"github.com/capz-armguard/armguard/internal/target/facts"
)

// This file reads the files of --azure.

// azurePaths leaves out an empty one, which only sets the configuration aside.
func (w *Workspace) azurePaths() []string {
	return slices.DeleteFunc(slices.Clone(ptr.Deref(w.AzurePaths, w.Config.Azure)), func(path string) bool { return path == "" })
}

// HasAzure reports whether LoadAzure has anything to read.
func (w *Workspace) HasAzure() bool { return len(w.azurePaths()) > 0 }

// LoadAzure gives the target what the files say of Azure. With audit, the results that refuse nothing count too. Facts that the
// target has already take the place of the snapshots.
func (w *Workspace) LoadAzure(ctx context.Context, inputPaths []string, audit bool) error {
	paths := w.azurePaths()
	if len(paths) == 0 && audit && w.Target.Facts == nil {
		return errors.New("--azure-audit needs --azure, or the setting azure")
	}
	if err := checkStdin(slices.Concat(inputPaths, w.OldPaths, w.CRDPaths, w.policyPaths()), "--azure", paths); err != nil {
		return err
	}
	files, unreadable := manifest.Read(ctx, paths, w.Stdin)
	if len(unreadable) > 0 {
		return fmt.Errorf("--azure: %w", unreadable[0])
	}
	w.snapshot = &facts.Snapshot{}
	files, err := takeSnapshots(w.snapshot, files)
	if err != nil {
		return fmt.Errorf("--azure: %w", err)
	}
	if w.Target.Facts == nil && !w.snapshot.IsEmpty() {
		w.Target.Facts = w.snapshot
	}
	library, notes, err := readLibrary(files)
	switch {
	case err != nil:
		return fmt.Errorf("--azure: %w", err)
	case len(paths) > 0 && len(library.Assignments) == 0 && w.Target.Facts == nil:
		// An empty list is a true answer of Azure's, but more often a mistake, which would pass everything.
		notes = append(notes, "no file has an assignment, so Azure Policy denies nothing; `az policy assignment list` prints them")
	}
	for _, note := range notes {
		w.Warn("warning: --azure: " + note)
	}
	if len(files) > 0 {
		w.azurePolicy = library
	}
	w.Target.SetAzurePolicy(w.azurePolicy, azurepolicy.Options{Audit: audit})
	return nil
}

// takeSnapshots adds those among some files, and returns the rest.
func takeSnapshots(snapshot *facts.Snapshot, files []manifest.File) (others []manifest.File, _ error) {
	var errs []error
	for _, file := range files {
		if facts.IsSnapshot(file.Text) {
			errs = append(errs, snapshot.Add(file.Name, file.Text, time.Now()))
		} else {
			others = append(others, file)
		}
	}
	return others, cmp.Or(errs...)
}

// readLibrary also returns notes on what it has passed over.
func readLibrary(files []manifest.File) (library *azurepolicy.Library, notes []string, err error) {
	library = &azurepolicy.Library{}
	var passedOver []string
	for _, file := range files {
		if !file.Named && !strings.EqualFold(filepath.Ext(file.Name), ".json") {
			passedOver = append(passedOver, file.Name)
			continue
		}
		contents, err := library.Add(file.Name, file.Text)
		switch {
		case err != nil:
			return nil, nil, err
		case len(bytes.TrimSpace(file.Text)) == 0:
			return nil, nil, fmt.Errorf("%s: the file is empty, as it is when the command that writes it has failed", file.Name)
		case file.Named && contents.Read == 0 && contents.Others > 0:
			return nil, nil, fmt.Errorf("%s: it is no snapshot, and has no definition, initiative, assignment or exemption of Azure Policy, and no aliases", file.Name)
		case contents.Others > 0:
			passedOver = append(passedOver, file.Name)
		}
		if contents.HasNextPage {
			notes = append(notes, file.Name+" is one page of a list; make sure to give the pages that its nextLink leads to")
		}
	}
	if len(passedOver) > 0 {
		notes = append(notes, "what is not Azure Policy's JSON is passed over, in "+printable.Few(passedOver, 3))
	}
	return library, notes, nil
}

// loosenedAzure returns what the change takes from the files of --azure.
func (e *earlier) loosenedAzure() ([]azurepolicy.Loosening, error) {
	paths := ptr.Deref(e.current.AzurePaths, e.config.Azure)
	// An error comes up again where the earlier revision is read.
	isPart := func(path string) bool {
		isPart, _ := e.isPartOfChange(path)
		return isPart && path != ""
	}
	if !slices.ContainsFunc(paths, isPart) {
		return nil, nil
	}
	old, oldSnapshot := &azurepolicy.Library{}, &facts.Snapshot{}
	for _, path := range paths {
		files, err := e.filesAt(path)
		if err != nil {
			return nil, err
		}
		// What could not be read has denied nothing.
		files, _ = takeSnapshots(oldSnapshot, files)
		for _, file := range files {
			_, _ = old.Add(file.Name, file.Text)
		}
	}
	found := azurepolicy.Loosened(old, cmp.Or(e.current.azurePolicy, &azurepolicy.Library{}))
	return append(found, facts.Loosened(oldSnapshot, cmp.Or(e.current.snapshot, &facts.Snapshot{}))...), nil
}

// filesAt returns those that a path had. One that is no part of the change has the same now, unless it could be read only once.
func (e *earlier) filesAt(path string) ([]manifest.File, error) {
	revision, name, err := e.revisionOf(path)
	if err != nil || path == "" {
		return nil, err
	}
	if revision != nil {
		return revision.Manifests(name, func(string) bool { return false })
	}
	if info, err := os.Stat(e.onDisk(path)); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil, nil
	}
	files, _ := manifest.Read(e.ctx, []string{e.onDisk(path)}, nil)
	return files, nil
}
