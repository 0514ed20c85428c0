package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/capz-armguard/armguard/internal/source/remote"
	"github.com/capz-armguard/armguard/internal/source/repo"
)

// clone is a bare repository in the cache. Nothing is ever checked out, so no hook, filter or link of the source's runs
// or is written.
type clone struct {
	*job
	dir, url string
}

func (j *job) repository(ctx context.Context) error {
	return j.withClone(ctx, j.source.URL, func(c clone) error {
		commit, wanted := strings.ToLower(j.source.Version), strings.ToLower(j.source.Version)
		if !remote.IsCommit(commit) {
			var err error
			wanted = "refs/tags/" + j.source.Version
			if commit, err = c.resolve(ctx, j.source.Version); err != nil {
				return err
			}
		}
		if err := j.found(commit); err != nil {
			return err
		}
		if err := c.download(ctx, wanted); err != nil {
			return err
		}
		return c.addCommit(ctx, commit, ".", 0)
	})
}

func (j *job) withClone(ctx context.Context, url string, work func(clone) error) error {
	host, err := remote.Source{Kind: remote.Git, URL: url}.Host()
	if err != nil {
		return err
	}
	if err := j.visits.admit(host); err != nil {
		return err
	}
	dir, err := j.Cache.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	c := clone{job: j, dir: dir, url: url}
	if _, err := c.git(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	return work(c)
}

func (c clone) command(ctx context.Context, args ...string) *exec.Cmd {
	settings := []string{"--git-dir=.", "-c", "protocol.ext.allow=never", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.unpackLimit=1"}
	if c.Hosts.IsLimited {
		// Git cannot be asked where a redirect leads.
		settings = append(settings, "-c", "http.followRedirects=false")
	}
	cmd := repo.Git(ctx, c.dir, slices.Concat(settings, args)...)
	cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	cmd.WaitDelay = time.Second // Its helpers may outlive it.
	return cmd
}

var (
	addressInMessage = regexp.MustCompile(`'?\w+://\S*`)
	// reasonLine is git's own verdict, or that of ssh. Lines with "remote:" are the server's, and may say anything.
	reasonLine = regexp.MustCompile(`(?m)^(?:fatal: |error: |ssh: |\S+: Permission denied|Host key).*`)
)

func (c clone) git(ctx context.Context, args ...string) ([]byte, error) {
	out, err := c.command(ctx, args...).Output()
	var exit *exec.ExitError
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.As(err, &exit):
		reason := addressInMessage.ReplaceAll(bytes.TrimSpace(reasonLine.Find(exit.Stderr)), []byte("it:"))
		return nil, fmt.Errorf("git: %.300s", cmp.Or(strings.TrimPrefix(string(reason), "fatal: "), exit.Error()))
	}
	return out, err
}

var redirected = regexp.MustCompile(`returned error: 30\d`)

// ask runs a command that contacts the server. Some redirect an address without ".git" to the one with it.
func (c clone) ask(ctx context.Context, command []string, refs ...string) (out []byte, err error) {
	for _, url := range []string{c.url, strings.TrimRight(c.url, "/") + ".git"} {
		args := slices.Concat(command, []string{"--", url}, refs)
		out, askErr := c.git(ctx, args...)
		switch isRedirect := askErr != nil && redirected.MatchString(askErr.Error()); {
		case askErr == nil, !isRedirect && err == nil:
			return out, askErr
		case isRedirect:
			err = errors.New("its server redirects, which git may not follow while the hosts are limited; write the address that it leads to")
		}
	}
	return nil, err
}

// resolve returns the commit of a tag.
func (c clone) resolve(ctx context.Context, name string) (string, error) {
	tag, branch := "refs/tags/"+name, "refs/heads/"+name
	listing, err := c.ask(ctx, []string{"ls-remote"}, tag, tag+"^{}", branch)
	if err != nil {
		return "", err
	}
	commits := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[ref] = commit
	}
	switch commit := cmp.Or(commits[tag+"^{}"], commits[tag]); {
	case remote.IsCommit(commit):
		return commit, nil
	case commits[branch] != "":
		return "", errBranch
	}
	return "", errors.New("its repository has no such tag; write a commit with all 40 digits")
}

// needsHistory matches what git says of a server that cannot send one commit alone.
var needsHistory = regexp.MustCompile(`shallow|unadvertised|not our ref`)

func (c clone) download(ctx context.Context, wanted string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go c.watchSize(ctx, stop)
	_, err := c.ask(ctx, []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1"}, wanted)
	if err != nil && needsHistory.MatchString(err.Error()) {
		_, err = c.ask(ctx, []string{"fetch", "--quiet", "--no-recurse-submodules"}, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	}
	return err
}

// watchSize stops a download that outgrows the limit, for which git has no setting.
func (c clone) watchSize(ctx context.Context, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		var size int64
		// Git renames and removes files meanwhile.
		_ = filepath.Walk(c.dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				size += info.Size()
			}
			return nil
		})
		if size > c.MaxSize {
			stop(tooLarge(c.MaxSize))
		}
	}
}
