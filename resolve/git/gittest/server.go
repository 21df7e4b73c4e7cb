// Package gittest serves git repositories on loopback with the real
// `git http-backend`, for tests and benchmarks.
package gittest

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"clawd/schema/testkit"
)

// Server serves each repository at URL + "/" + its name, with or without
// ".git". It is safe for concurrent use.
type Server struct {
	URL string // http://127.0.0.1:<port>
	Dir string // holds the bare repositories

	http    *http.Server
	backend http.Handler
	changes atomic.Int64 // git commands run on the repositories

	mu       sync.Mutex
	requests int
	delay    time.Duration
	hook     Hook
}

// New starts a server that ends with the test.
func New(t testing.TB) *Server {
	t.Helper()
	testkit.Need(t, "git")
	s, err := Start(t.TempDir())
	testkit.Must(t, err)
	t.Cleanup(s.Close)
	return s
}

// Start serves the repositories under dir, an absolute path.
func Start(dir string) (*Server, error) {
	programs, err := exec.Command("git", "--exec-path").Output()
	if err != nil {
		return nil, fmt.Errorf("git --exec-path: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	s := &Server{URL: "http://" + listener.Addr().String(), Dir: dir}
	s.backend = &cgi.Handler{
		Path:   filepath.Join(strings.TrimSpace(string(programs)), "git-http-backend"),
		Env:    append(isolatedEnv(), "GIT_PROJECT_ROOT="+dir, "GIT_HTTP_EXPORT_ALL=1"),
		Stderr: io.Discard,
		Logger: quiet,
	}
	s.http = &http.Server{Handler: s, ErrorLog: quiet}
	go s.http.Serve(listener) //nolint:errcheck // ends with Close
	return s, nil
}

// Close stops the server and drops its connections. It may be called twice.
func (s *Server) Close() { s.http.Close() }

// Requests counts the requests received so far.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// SetDelay makes every request wait, as over a distant link.
func (s *Server) SetDelay(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = d
}

// SetHook puts hook in front of git, in place of any earlier one. Nil removes it.
func (s *Server) SetHook(hook Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// ServeHTTP lets a test serve the same repositories on another listener, such as a TLS one.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests++
	delay, hook := s.delay, s.hook
	s.mu.Unlock()

	time.Sleep(delay)
	r.URL.Path = strings.Replace(r.URL.Path, ".git/", "/", 1)
	if hook == nil {
		s.backend.ServeHTTP(w, r)
		return
	}
	hook(w, r, s.backend)
}
