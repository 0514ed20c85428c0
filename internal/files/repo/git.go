package repo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/files/manifest"
)

// At returns the repository as it is in a revision of git, which it reads with the git program until ctx ends.
func (r *Repository) At(ctx context.Context, revision string) (*Repository, error) {
	if _, isGit := GitRoot(r.Root); !isGit {
		return nil, fmt.Errorf("%s is not in a git repository", r.Show("."))
	}
	listing, err := listTree(ctx, r.Root, revision)
	if err != nil {
		return nil, err
	}
	objects := newGitStore(listing)
	if err := objects.start(ctx, r.Root); err != nil {
		return nil, err
	}
	return &Repository{Root: r.Root, store: objects, show: r.show}, nil
}

// listTree returns what `git ls-tree` prints for all of a revision.
func listTree(ctx context.Context, root, revision string) (string, error) {
	tree, err := git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{tree}").Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) && len(exit.Stderr) == 0 {
		return "", fmt.Errorf("git knows no revision %q; in a shallow clone, fetch it first", revision)
	}
	if err != nil {
		return "", withStderr(err)
	}
	listing, err := git(ctx, root, "ls-tree", "-r", "-t", "-z", "--full-tree", strings.TrimSpace(string(tree))).Output()
	return string(listing), withStderr(err)
}

// withStderr replaces an exit status with git's own message.
func withStderr(err error) error {
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return err
}

func git(ctx context.Context, root string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", root}, args...)...)
	// A partial clone would otherwise fetch what it lacks.
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1")
	return cmd
}

// gitStore is one tree of git.
type gitStore struct {
	folders map[string]map[string]Kind
	hashes  map[string]string

	// requests and responses are the pipes of `git cat-file --batch`, which answers one at a time.
	lock      sync.Mutex
	requests  io.Writer
	responses *bufio.Reader
}

// kindOfMode makes a submodule an empty folder, as in a checkout without it.
var kindOfMode = map[string]Kind{"100644": File, "100755": File, "120000": link, "040000": Folder, "160000": Folder}

// newGitStore reads entries of the form "MODE TYPE HASH\tNAME".
func newGitStore(listing string) *gitStore {
	s := &gitStore{folders: map[string]map[string]Kind{}, hashes: map[string]string{}}
	for entry := range strings.SplitSeq(listing, "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head)
		if len(fields) != 3 {
			continue
		}
		dir := path.Dir(name)
		if s.folders[dir] == nil {
			s.folders[dir] = map[string]Kind{}
		}
		s.folders[dir][path.Base(name)] = kindOfMode[fields[0]]
		s.hashes[name] = fields[2]
	}
	return s
}

func (s *gitStore) start(ctx context.Context, root string) error {
	cmd := git(ctx, root, "cat-file", "--batch")
	requests, inErr := cmd.StdinPipe()
	responses, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	s.requests = requests
	s.responses = bufio.NewReader(responses)
	context.AfterFunc(ctx, func() { _ = cmd.Wait() }) // It has been killed.
	return nil
}

func (s *gitStore) list(dir string) (map[string]Kind, error) { return s.folders[dir], nil }

func (s *gitStore) target(link string) (string, error) {
	target, err := s.read(link)
	return string(target), err
}

func (s *gitStore) read(name string) ([]byte, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	_, requestErr := fmt.Fprintln(s.requests, s.hashes[name])
	header, responseErr := s.responses.ReadString('\n')
	var hash string
	var size int
	_, headerErr := fmt.Sscanf(header, "%s blob %d", &hash, &size)
	if errors.Join(requestErr, responseErr, headerErr) != nil {
		return nil, errors.New("git does not have its content; in a partial clone, fetch it first")
	}
	if size > manifest.MaxFileSize {
		_, err := s.responses.Discard(size + 1)
		return nil, errors.Join(errTooLarge, err)
	}
	content := make([]byte, size+1) // A line end follows.
	_, err := io.ReadFull(s.responses, content)
	return content[:size], err
}
