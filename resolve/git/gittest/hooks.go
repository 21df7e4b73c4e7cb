package gittest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

// Hook answers a request itself or passes it on to git.
type Hook func(w http.ResponseWriter, r *http.Request, git http.Handler)

// First applies hook to the next n requests only.
func First(n int, hook Hook) Hook {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if seen.Add(1) > int64(n) {
			git.ServeHTTP(w, r)
			return
		}
		hook(w, r, git)
	}
}

// Auth answers 401 unless a request has these credentials.
func Auth(user, password string) Hook {
	return func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if u, p, _ := r.BasicAuth(); u != user || p != password {
			Status(http.StatusUnauthorized, "WWW-Authenticate", `Basic realm="git"`)(w, r, git)
			return
		}
		git.ServeHTTP(w, r)
	}
}

// Status answers with code and the headers, given as name and value in turn.
func Status(code int, headers ...string) Hook {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(code)
	}
}

// Redirect sends each request to the same path under base.
func Redirect(base string) Hook {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, base+r.URL.RequestURI(), http.StatusMovedPermanently)
	}
}

// Rewrite sends what change makes of git's answer.
func Rewrite(change func(body []byte) []byte) Hook {
	return func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		w.WriteHeader(answer.Code)
		w.Write(change(answer.Body.Bytes())) //nolint:errcheck // the client may have left
	}
}

// Truncate is a Hook that sends half of git's answer as if it were all.
func Truncate(w http.ResponseWriter, r *http.Request, git http.Handler) {
	Rewrite(func(body []byte) []byte { return body[:len(body)/2] })(w, r, git)
	w.(http.Flusher).Flush()
}

// Reset is a Hook that sends half of git's answer and drops the connection.
func Reset(w http.ResponseWriter, r *http.Request, git http.Handler) {
	Truncate(w, r, git)
	panic(http.ErrAbortHandler)
}

// Stall is a Hook that sends half of git's answer and then nothing more.
func Stall(w http.ResponseWriter, r *http.Request, git http.Handler) {
	Truncate(w, r, git)
	<-r.Context().Done()
}

// Hang is a Hook that never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	io.Copy(io.Discard, r.Body) //nolint:errcheck // only a drained request notices that the client has left
	<-r.Context().Done()
}

// ProtocolV0 is a Hook for a server that predates protocol version 2.
func ProtocolV0(w http.ResponseWriter, r *http.Request, git http.Handler) {
	r.Header.Del("Git-Protocol")
	git.ServeHTTP(w, r)
}
