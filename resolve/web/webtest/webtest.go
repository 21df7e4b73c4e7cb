// Package webtest serves files on loopback, with the faults of gittest's hooks.
package webtest

import (
	"crypto/sha512"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"clawd/resolve/git/gittest"
)

// Server is safe for concurrent use.
type Server struct {
	URL string // http://127.0.0.1:<port>

	http     *httptest.Server
	mu       sync.Mutex
	files    map[string][]byte
	hook     gittest.Hook
	requests []*http.Request
}

// New starts a server that ends with the test.
func New(t testing.TB) *Server {
	s := &Server{files: map[string][]byte{}}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	t.Cleanup(s.Close)
	return s
}

// Close stops the server and drops its connections. It may be called twice.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// AsOtherHost returns the server's address under another host name.
func (s *Server) AsOtherHost() string { return strings.Replace(s.URL, "127.0.0.1", "localhost", 1) }

// Put serves data at a path that begins with a slash, and returns its address.
func (s *Server) Put(path string, data []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = data
	return s.URL + path
}

// SetHook puts hook in front of the files, in place of any earlier one. Nil removes it.
func (s *Server) SetHook(hook gittest.Hook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hook = hook
}

// Requests returns those received so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r)
	hook := s.hook
	s.mu.Unlock()
	if hook == nil {
		s.Files(w, r)
	} else {
		hook(w, r, http.HandlerFunc(s.Files))
	}
}

// Files answers a request as the server does without a hook.
func (s *Server) Files(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	data, ok := s.files[r.URL.Path]
	s.mu.Unlock()
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Write(data) //nolint:errcheck // the client may have left
}

// Only applies hook to the paths with an ending.
func Only(ending string, hook gittest.Hook) gittest.Hook {
	return func(w http.ResponseWriter, r *http.Request, files http.Handler) {
		if strings.HasSuffix(r.URL.Path, ending) {
			hook(w, r, files)
		} else {
			files.ServeHTTP(w, r)
		}
	}
}

// SRI returns a checksum of data.
func SRI(data []byte) string {
	sum := sha512.Sum512(data)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}
