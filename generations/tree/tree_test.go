package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/testkit"
)

// randomTree writes its paths in no order, with names that sort differently from whole paths.
func randomTree(t *testing.T, random *rand.Rand, w *Writer) {
	names := []string{"a", "a.b", "a-b", "a0", "Z", "ß", "a b", "12345678"}
	for range random.IntN(30) {
		rel := names[random.IntN(len(names))]
		for range random.IntN(3) {
			rel += "/" + names[random.IntN(len(names))]
		}
		var err error
		switch kind := random.IntN(5); kind {
		case 0:
			err = w.Dir(rel)
		case 1:
			err = w.Link(rel, names[random.IntN(len(names))])
		default:
			err = w.Bytes(rel, kind == 2, []byte(strings.Repeat("x", []int{0, 1, 8, 13, 70_000}[random.IntN(5)])))
		}
		if err != nil && !strings.Contains(err.Error(), "twice") && !strings.Contains(err.Error(), "passes through") {
			t.Fatal(err)
		}
	}
}

func TestHashesAgreeWithNix(t *testing.T) {
	nix, dir := testkit.Need(t, "nix"), t.TempDir()
	testkit.Write(t, dir, map[string]string{"file": "text", "script": "#!/bin/sh", "link": "-> file"})
	paths := []string{"file", "script", "link"}
	for seed := range uint64(40) {
		name := fmt.Sprint(seed)
		shuffled, ordered := NewWriter(dir+"/"+name), NewWriter(t.TempDir())
		randomTree(t, rand.New(rand.NewPCG(seed, 0)), shuffled)
		want, err := shuffled.Sum()
		testkit.Must(t, err)
		_, err = ordered.Copy(".", dir, name, CopyOptions{})
		testkit.Must(t, errors.Join(err, RemoveAll(ordered.root))) // so the sum can only come from the stream
		streamed, _ := ordered.Sum()
		if scanned, _ := Scan(dir + "/" + name); fmt.Sprint(streamed, scanned) != fmt.Sprint(want, want) {
			t.Errorf("seed %d: written %v, streamed %v, scanned %v", seed, want, streamed, scanned)
		}
		paths = append(paths, name)
	}
	cmd := exec.Command(nix, append([]string{"--extra-experimental-features", "nix-command", "hash", "path"}, paths...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + t.TempDir()}
	out, err := cmd.Output()
	testkit.Must(t, err)
	hashes := strings.Fields(string(out))
	for i, path := range paths {
		if hash, err := Hash(dir + "/" + path); err != nil || hash != hashes[i] {
			t.Errorf("%s: %s, %v; Nix says %s", path, hash, err, hashes[i])
		}
	}
}

func TestBadPathsAreRefused(t *testing.T) {
	outside := t.TempDir()
	w := NewWriter(t.TempDir())
	testkit.Must(t, errors.Join(w.Link("out", outside), w.Bytes("./file", false, nil), w.Dir("d/"), w.Dir("d")))
	for rel, want := range map[string]string{
		"../x": "outside", "d/../../x": "outside", outside + "/x": "outside", "out/x": "through a link", "out/d/x": "through a link",
		"file/x": "through a link or a file", "file": "twice", "out": "twice", "d": "twice", "": "twice", "a\x00": "NUL",
		".git/config": ".git", "d/.GIT": ".git", ".g\u200cit/x": ".git", strings.Repeat("d/", schema.MaxTreeDepth+1) + "x": "deeper",
	} {
		testkit.WantError(t, w.Bytes(rel, false, nil), want)
	}
	testkit.WantError(t, w.File("short", false, 5, strings.NewReader("abc")), "announced")
	testkit.WantError(t, w.File("long", false, 2, strings.NewReader("abc")), "announced")
	testkit.WantError(t, w.File("huge", false, schema.MaxTreeBytes+1, nil), "1 GiB")
	testkit.WantError(t, w.Link("empty", ""), "target")
	w.written.files = schema.MaxTreeFiles
	testkit.WantError(t, w.Dir("more"), "200000 files")
	if names, _ := os.ReadDir(outside); len(names) > 0 {
		t.Errorf("wrote %v outside", names)
	}
}

func TestNamesThatTheFileSystemMergesAreRefused(t *testing.T) {
	w := NewWriter(t.TempDir())
	testkit.Must(t, w.Bytes("README", false, nil))
	_ = os.Link(w.root+"/README", w.root+"/readme") // what a volume that ignores case shows anyway
	testkit.WantError(t, w.Bytes("readme", false, nil), `"README" and "readme" are the same name`)
}

func TestCopyFollowsOnlyLinksThatStayInside(t *testing.T) {
	root, w := t.TempDir(), NewWriter(t.TempDir())
	testkit.Write(t, root, map[string]string{
		"common/run": "#!x", "skill/SKILL.md": "old", "skill/skip/x": "x", "skill/.git/HEAD": "x",
		"skill/lib": "-> ../common", "skill/abs": "-> " + root + "/common/run",
		"skill/dangling": "-> nothing", "skill/loop": "-> loop", "skill/out": "-> ../..", "skill/self": "-> .", "common/back": "-> ../skill",
	})
	leftOut, err := w.Copy("to", root, "skill", CopyOptions{
		Follow: true, Skip: func(rel string) bool { return rel == "skip" }, Replace: map[string][]byte{"SKILL.md": []byte("new")},
	})
	testkit.Must(t, err)
	if got := strings.Join(leftOut, " "); got != "skill/dangling skill/lib/back skill/loop skill/out skill/self" {
		t.Errorf("left out %s", got)
	}
	want := t.TempDir()
	testkit.Write(t, want, map[string]string{"to/SKILL.md": "new", "to/abs": "#!x", "to/lib/run": "#!x"})
	wantHash, _ := Hash(want)
	if hash, err := w.Hash(); hash != wantHash {
		t.Errorf("copied %v, %v", w.kinds, err)
	}
}

func TestResolve(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root, map[string]string{"a/b/file": "x", "deep": "-> a/b", "up": "-> ..", "near": "-> " + root + "-other"})
	if got, err := Resolve(root, "deep/../b/./file"); got != filepath.Join(root, "a/b/file") {
		t.Errorf("got %s, %v", got, err)
	}
	for rel, want := range map[string]error{"up/x": ErrOutside, "near": ErrOutside, "..": ErrOutside, "/etc": ErrOutside, "no": fs.ErrNotExist, "a/b/file/x": fs.ErrNotExist} {
		if _, err := Resolve(root, rel); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", rel, err, want)
		}
	}
}
