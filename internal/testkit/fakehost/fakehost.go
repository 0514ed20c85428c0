// Package fakehost serves a folder on loopback as a Helm repository, a registry and a git server.
//
//	charts/NAME/VERSION/  is a chart of the Helm repository /charts
//	oci/NAME/TAG/         is an artifact of the registry, and a chart if it has a Chart.yaml
//	git/NAME/             is a repository, at /git/NAME
//	files/                is served as it is, at /files
//	password              if it exists, holds the USER:PASSWORD that every request needs
//
// A request for /to/HOST/PATH is redirected to that path of another host. Each answer is made anew from the folder.
package fakehost

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capz-armguard/armguard/internal/source/remote"
)

// Host is a running server.
type Host struct {
	*httptest.Server
	dir string

	lock     sync.Mutex
	requests []string
}

// Start serves a folder until the host is closed.
func Start(dir string) *Host {
	h := &Host{dir: dir}
	routes := http.NewServeMux()
	routes.HandleFunc("/charts/index.yaml", h.index)
	routes.HandleFunc("/charts/{name}/{archive}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		_, _ = w.Write(h.pack(path.Join("charts", name, strings.TrimSuffix(r.PathValue("archive"), ".tgz")), name))
	})
	routes.HandleFunc("/v2/{name}/{kind}/{reference}", h.registry)
	routes.HandleFunc("/git/", h.git)
	routes.Handle("/files/", http.FileServer(http.Dir(dir)))
	routes.HandleFunc("/to/{rest...}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+strings.TrimPrefix(r.URL.RequestURI(), "/to/"), http.StatusFound)
	})
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		h.lock.Lock()
		h.requests = append(h.requests, strings.TrimSpace(r.URL.Path+" "+user))
		h.lock.Unlock()
		if wanted, err := os.ReadFile(filepath.Join(dir, "password")); err == nil && strings.TrimSpace(string(wanted)) != user+":"+password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	return h
}

// Address is the host with its port.
func (h *Host) Address() string { return h.Listener.Addr().String() }

// TakeRequests returns the path and the user of each request since the last call.
func (h *Host) TakeRequests() []string {
	h.lock.Lock()
	defer h.lock.Unlock()
	requests := h.requests
	h.requests = nil
	return requests
}

// Entry is one of an archive. It is a symbolic link if it has a Target.
type Entry struct{ Name, Content, Target string }

// Archive returns a tar file packed with gzip.
func Archive(entries ...Entry) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	out := tar.NewWriter(zipped)
	// Writing to memory does not fail.
	for _, entry := range entries {
		header := &tar.Header{Name: entry.Name, Mode: 0o644, Size: int64(len(entry.Content)), Linkname: entry.Target}
		if entry.Target != "" {
			header.Typeflag = tar.TypeSymlink
		}
		_ = out.WriteHeader(header)
		_, _ = out.Write([]byte(entry.Content))
	}
	_, _ = out.Close(), zipped.Close()
	return archive.Bytes()
}

// pack puts a prefix before each name. A folder that does not exist gives an empty archive.
func (h *Host) pack(dir, prefix string) []byte {
	files := os.DirFS(filepath.Join(h.dir, dir))
	var entries []Entry
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := fs.ReadFile(files, name); err == nil {
			entries = append(entries, Entry{Name: path.Join(prefix, name), Content: string(content)})
		}
		return nil
	})
	return Archive(entries...)
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

func (h *Host) glob(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(h.dir), pattern) // The pattern is valid.
	return names
}

func (h *Host) index(w http.ResponseWriter, _ *http.Request) {
	entries := map[string][]any{}
	for _, dir := range h.glob("charts/*/*") {
		name, version := path.Base(path.Dir(dir)), path.Base(dir)
		digest := strings.TrimPrefix(digestOf(h.pack(dir, name)), "sha256:")
		entries[name] = append(entries[name], map[string]any{"version": version, "digest": digest, "urls": []string{name + "/" + version + ".tgz"}})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"apiVersion": "v1", "entries": entries})
}

func (h *Host) registry(w http.ResponseWriter, r *http.Request) {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	name := r.PathValue("name")
	for _, dir := range h.glob("oci/" + name + "/*") {
		prefix, layerType := "", ""
		if len(h.glob(dir+"/Chart.yaml")) > 0 {
			prefix, layerType = name, remote.ChartLayer
		}
		answer := h.pack(dir, prefix)
		if r.PathValue("kind") == "manifests" {
			layer := map[string]any{"mediaType": cmp.Or(layerType, "application/vnd.cncf.flux.content.v1.tar+gzip"), "digest": digestOf(answer), "size": len(answer)}
			answer, _ = json.Marshal(map[string]any{"schemaVersion": 2, "mediaType": manifestType, "layers": []any{layer}})
			w.Header().Set("Content-Type", manifestType)
		}
		if slices.Contains([]string{path.Base(dir), digestOf(answer)}, r.PathValue("reference")) {
			w.Header().Set("Docker-Content-Digest", digestOf(answer))
			w.Header().Set("Content-Length", fmt.Sprint(len(answer)))
			_, _ = w.Write(answer)
			return
		}
	}
	http.NotFound(w, r)
}

func (h *Host) git(w http.ResponseWriter, r *http.Request) {
	program, err := exec.LookPath("git")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	environment := []string{"GIT_PROJECT_ROOT=" + filepath.Join(h.dir, "git"), "GIT_HTTP_EXPORT_ALL=1"}
	(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Root: "/git", Env: environment}).ServeHTTP(w, r)
}
