package git

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

func (w *world) object(kind, content string) string {
	return w.must(w.GitInput("o/r", content, "hash-object", "-w", "--literally", "--stdin", "-t", kind))
}

func (w *world) blob(content string) string { return w.object("blob", content) }

// tree takes "<mode> <name>" and an id in turn, and checks nothing.
func (w *world) tree(entries ...string) string {
	var raw strings.Builder
	for i := 0; i < len(entries); i += 2 {
		id, err := hex.DecodeString(entries[i+1])
		testkit.Must(w, err)
		fmt.Fprintf(&raw, "%s\x00%s", entries[i], id)
	}
	return w.object("tree", raw.String())
}

func (w *world) commitOf(tree string) string { return w.git("commit-tree", "-m", "test", tree) }

// fan returns a tree that holds one object under many names.
func (w *world) fan(mode, id string, count int) string {
	var entries []string
	for i := range count {
		entries = append(entries, fmt.Sprintf("%s %04d", mode, i), id)
	}
	return w.tree(entries...)
}

func TestMalformedTrees(t *testing.T) {
	w := newWorld(t)
	outside := t.TempDir()
	text, link := w.blob("text"), w.blob(outside)
	folder := w.tree("100644 file", text)
	for _, c := range []struct {
		want    string
		entries []string
	}{
		{`".." is not a file name`, []string{"40000 ..", folder}},
		{`"." is not a file name`, []string{"40000 .", folder}},
		{`"a/b" is not a file name`, []string{"100644 a/b", text}},
		{"is not a file name", []string{"100644 " + outside + "/file", text}},
		{`"link/file" is not a file name`, []string{"120000 link", link, "100644 link/file", text}},
		{`holds "link" twice`, []string{"120000 link", link, "100644 link.x", text, "40000 link", folder}},
		{`holds "a" twice`, []string{"40000 a", folder, "40000 a", folder}},
		{".git", []string{"40000 .git", folder}},
		{".GIT", []string{"40000 a", w.tree("120000 .GIT", link)}},
		{"longer than 255", []string{"100644 " + strings.Repeat("n", 256), text}},
		{"target of 0 bytes", []string{"120000 link", w.blob("")}},
		{"target of 5000 bytes", []string{"120000 link", w.blob(strings.Repeat("x", 5000))}},
	} {
		w.wantRefusal(w.commitOf(w.tree(c.entries...)), c.want)
	}
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Errorf("wrote %v outside the store", written)
	}
}

func TestTreesFromOldTools(t *testing.T) {
	w := newWorld(t)
	rev := w.commitOf(w.tree("100664 file", w.blob("text"), "040000 empty", w.tree()))
	_, err := w.fetch(w.url(), rev)
	testkit.Must(t, err)
	w.wantTree(rev)
}

func TestTreeLimits(t *testing.T) {
	w := newWorld(t)
	bomb := w.fan("100644", w.blob("x"), 10)
	for range 12 {
		bomb = w.fan("40000", bomb, 10)
	}
	w.wantRefusal(w.commitOf(bomb), "limit of 200000 files")
	w.wantRefusal(w.commitOf(w.fan("100644", w.blob(strings.Repeat("x", 1<<20)), 1025)), "limit of 1 GiB")

	deepest := strings.Repeat("d/", schema.MaxTreeDepth) + "file"
	_, err := w.fetch(w.url(), w.must(w.Commit("o/r", files{deepest: "x"})))
	testkit.Must(t, err)
	w.wantRefusal(w.must(w.Commit("o/r", files{"d/" + deepest: "x"})), "deeper than the limit of 64")
}

func TestServerCannotSubstituteContent(t *testing.T) {
	w := newWorld(t)
	pinned, other := w.commit(), w.commit()
	w.SetHook(func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		editRequest(r, pinned, other)
		git.ServeHTTP(rw, r)
	})
	w.wantRefusal(pinned, "other content came in its place")

	// Git sends a loose object without checking it against its name.
	w.SetHook(nil)
	real, forged := w.blob("real"), w.blob("fake")
	rev := w.commitOf(w.tree("100644 file", real))
	loose := func(id string) string { return w.Path("o/r") + "/objects/" + id[:2] + "/" + id[2:] }
	testkit.Must(t, os.Rename(loose(forged), loose(real)))
	w.wantRefusal(rev, "blob "+real+" is missing")
}
