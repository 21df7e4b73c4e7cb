package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"
)

// request is one that clawd made of the git server.
type request struct {
	method, uri string
	header      http.Header
	body        []byte
}

// record returns the requests that a job makes, by repository and in order.
func (b *bench) record(job func()) map[string][]request {
	var mu sync.Mutex
	requests := map[string][]request{}
	b.server.SetHook(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		body, _ := io.ReadAll(r.Body) // a broken request fails the job
		r.Body = io.NopCloser(bytes.NewReader(body))
		repo, _, _ := bytes.Cut([]byte(r.URL.Path[1:]), []byte("/"))
		mu.Lock()
		requests[string(repo)] = append(requests[string(repo)], request{r.Method, r.URL.RequestURI(), r.Header.Clone(), body})
		mu.Unlock()
		git.ServeHTTP(w, r)
	})
	defer b.server.SetHook(nil)
	job()
	return requests
}

// replay makes the requests again, 32 repositories at once, and throws the answers away.
func (b *bench) replay(requests map[string][]request) sample {
	transport := &http.Transport{MaxIdleConnsPerHost: 32}
	defer transport.CloseIdleConnections()
	return stopwatch(func() {
		var group errgroup.Group
		group.SetLimit(32)
		for _, sequence := range requests {
			group.Go(func() error {
				for _, r := range sequence {
					req, err := http.NewRequest(r.method, b.server.URL+r.uri, bytes.NewReader(r.body))
					if err != nil {
						return err
					}
					req.Header = r.header
					resp, err := transport.RoundTrip(req)
					if err != nil {
						return err
					}
					_, err = io.Copy(io.Discard, resp.Body)
					if resp.Body.Close(); err != nil {
						return err
					}
				}
				return nil
			})
		}
		must(group.Wait())
	})
}

// durableRename is the least that publishes anything for good: a new link, a rename, and a sync of the folder.
func (b *bench) durableRename() sample {
	link := filepath.Join(b.dir, "floor")
	return stopwatch(func() {
		must(os.Symlink("target", link+".new"))
		must(os.Rename(link+".new", link))
		dir := get(os.Open(b.dir))
		defer dir.Close()
		must(dir.Sync())
	})
}
