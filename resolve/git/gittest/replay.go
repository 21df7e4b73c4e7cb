package gittest

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Replay answers a request that s has had before without starting git, until
// the next change to one of its repositories.
func Replay(s *Server) Hook {
	var answers sync.Map
	return func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the client has left
		}
		key := fmt.Sprintf("%d %s %s %s", s.changes.Load(), r.URL, r.Header.Get("Git-Protocol"), body)
		known, ok := answers.Load(key)
		if !ok {
			fresh := httptest.NewRecorder()
			r.Body = io.NopCloser(bytes.NewReader(body))
			git.ServeHTTP(fresh, r)
			known, _ = answers.LoadOrStore(key, fresh)
		}
		answer := known.(*httptest.ResponseRecorder)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		w.Write(answer.Body.Bytes()) //nolint:errcheck // the client may have left
	}
}
