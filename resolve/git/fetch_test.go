package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"testing"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve/git/gittest"
	"clawd/resolve/web"
	"clawd/schema"
	"clawd/schema/testkit"
)

func TestOneRequestToPinAndOneToFetch(t *testing.T) {
	w := newWorld(t)
	rev, c := w.commit(), w.client()
	t.Setenv("PATH", "") // and no git binary
	var plugins sync.WaitGroup
	for i := range 10 {
		plugins.Go(func() {
			got, err := c.Resolve(t.Context(), schema.Source{URL: w.url(), RefAndDir: fmt.Sprint("main/plugin", i)})
			if err == nil {
				_, _, err = c.Fetch(t.Context(), w.url(), got.Rev, got.Ref)
			}
			if err != nil || got.Rev != rev {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	plugins.Wait()
	_, err := w.fetch(w.url(), rev)
	testkit.Must(t, err)
	w.wantRequests(2)
}

func TestHashIsNixsOfTheRawTree(t *testing.T) {
	w := newWorld(t)
	nixHash := testkit.Need(t, "nix-hash")
	dir := t.TempDir()
	testkit.Write(t, dir, files{
		".gitattributes": "* text eol=crlf\nhidden export-ignore\n", "hidden": "one\ntwo\n", "empty": "",
		"a/x": "git sorts a/ after a.b", "a.b": "1", "a-b": "2", "B": "3", "é ü": "4",
		"run": "#!/bin/sh\n", "__init__.py": "5", ".env.example": "6", "a/out": "-> ../../nowhere",
	})
	w.gitconfig("[core]\nautocrlf = true\n")
	info, err := w.fetch(w.url(), w.must(w.CommitDir("o/r", dir)))
	testkit.Must(t, err)
	out, err := exec.Command(nixHash, "--type", "sha256", dir).Output()
	testkit.Must(t, err)
	if want := w.must(web.ParseHash(strings.TrimSpace(string(out)), "sha256")); info.Hash != want {
		t.Errorf("hash %s, Nix says %s", info.Hash, want)
	}
}

// Files that resemble each other come as chains of deltas, and large ones pass through the disk.
func TestRandomTreesArriveWhole(t *testing.T) {
	w := newWorld(t)
	random := rand.NewChaCha8([32]byte{1})
	pick := rand.New(random).IntN
	for round, size := range []int{100, 5000, 70_000, 1_200_000} {
		content, written := make([]byte, size), files{}
		_, _ = random.Read(content)
		for i := range 8 {
			cut := pick(size)
			content = append(content[cut:], content[:cut]...)
			content[pick(size)]++
			written[fmt.Sprintf("d%d/%c%d", pick(3), 'a'+pick(26), i)] = string(content)
		}
		dir, repo := t.TempDir(), fmt.Sprint("o/", round)
		testkit.Write(t, dir, written)
		rev := w.must(w.CommitDir(repo, dir))
		for _, hook := range []gittest.Hook{nil, withoutOffsetDeltas} {
			w.SetHook(hook)
			w.emptyStore()
			info, err := w.fetch(w.URL+"/"+repo, rev)
			testkit.Must(t, err)
			if want := w.must(tree.Hash(dir)); info.Hash != want || w.must(tree.Hash(w.store.Path(Entry(rev)))) != want {
				t.Errorf("files of %d bytes were changed on the way", size)
			}
		}
	}
}

// editRequest replaces text in what the client asks for.
func editRequest(r *http.Request, old, new string) {
	body, _ := io.ReadAll(r.Body)
	body = bytes.ReplaceAll(body, []byte(old), []byte(new))
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

func withoutOffsetDeltas(w http.ResponseWriter, r *http.Request, git http.Handler) {
	editRequest(r, "000eofs-delta\n", "")
	git.ServeHTTP(w, r)
}

func TestCommitThatIsNoLongerATip(t *testing.T) {
	w := newWorld(t)
	old := w.commit()
	for range 20 {
		w.commit()
	}
	w.git("branch", "-m", "main", "renamed")
	w.commit()
	w.standInForSSH()
	tipsOnly := "env -u GIT_PROTOCOL " + os.Getenv("GIT_SSH_COMMAND")
	t.Setenv("GIT_SSH_COMMAND", tipsOnly)

	for _, way := range []struct {
		url  string
		hook gittest.Hook
	}{{w.url(), nil}, {w.url(), gittest.ProtocolV0}, {"ssh://localhost" + w.Path("o/r"), nil}} {
		w.SetHook(way.hook)
		w.emptyStore()
		_, err := w.fetch(way.url, old)
		testkit.Must(t, err)
		w.wantTree(old)

		_, err = w.fetch(way.url, strings.Repeat("1", 40))
		testkit.WantError(t, err, way.url, "has no commit 1111", "lock update")
	}
}

func TestOldServerIsGuessedWrongOnce(t *testing.T) {
	w := newWorld(t)
	w.SetHook(gittest.ProtocolV0)
	c := w.client()
	for _, repo := range []string{"o/a", "o/b"} {
		w.must(w.Commit(repo, files{"a": "1"}))
		got, err := c.Resolve(t.Context(), schema.Source{URL: w.URL + "/" + repo})
		testkit.Must(t, err)
		_, _, err = c.Fetch(t.Context(), w.URL+"/"+repo, got.Rev, "")
		testkit.Must(t, err)
	}
	w.wantRequests(1 + 2 + 2)
}

func TestSHA256Repository(t *testing.T) {
	w := newWorld(t)
	w.must(w.Git("other", "init", "--bare", "-b", "main", "--object-format=sha256", w.Path("o/r")))
	w.wantInstall(w.url())
	w.wantInstall("file://" + w.Path("o/r"))
	w.SetHook(gittest.ProtocolV0)
	w.wantInstall(w.url())
}

func TestHoles(t *testing.T) {
	w := newWorld(t)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9\n"
	inner := w.tree("100644 model", w.blob(pointer), "100644 notes", w.blob("About "+pointer))
	info, err := w.fetch(w.url(), w.commitOf(w.tree("40000 data", inner, "160000 vendor", strings.Repeat("2", 40))))
	want := []store.Hole{{Path: "data/model", Kind: "lfs"}, {Path: "vendor", Kind: "submodule"}}
	if err != nil || !reflect.DeepEqual(info.Holes, want) {
		t.Errorf("got %v, %v", info.Holes, err)
	}
}

func TestRevMustBeACommit(t *testing.T) {
	w := newWorld(t)
	rev := w.commit()
	w.git("tag", "-a", "-m", "release", "v1")
	w.wantRefusal(w.git("rev-parse", "v1"), "is a tag", "?rev="+rev)
	w.wantRefusal(w.git("rev-parse", "main^{tree}"), "is a tree")
}

func TestOffline(t *testing.T) {
	w := newWorld(t)
	stored := w.commit()
	w.must(w.install(w.url()))
	log := w.standInForSSH()
	w.options.Offline = true

	_, err := w.fetch(w.url(), stored)
	testkit.Must(t, err)
	for _, url := range []string{w.url(), "git@localhost:o/r"} {
		_, err = w.fetch(url, w.commit())
		testkit.WantError(t, err, url, "without --offline")
		if !errors.Is(err, web.ErrOffline) {
			t.Errorf("%v is not ErrOffline", err)
		}
	}
	if _, err := os.Stat(log); err == nil {
		t.Error("ssh was started")
	}
	w.wantRequests(2)
	w.wantInstall("file://" + w.Path("o/r"))
}
