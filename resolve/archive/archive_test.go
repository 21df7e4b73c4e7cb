package archive_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clawd/generations/tree"
	"clawd/resolve/archive"
	at "clawd/resolve/archive/archivetest"
	"clawd/schema"
	"clawd/schema/testkit"
)

type files = map[string]string

// unpack returns the tree in testkit.Write's notation, and fails the test if anything lands beside it.
func unpack(t *testing.T, data []byte, opt archive.Options) (files, error) {
	t.Helper()
	dir := t.TempDir()
	file, root := filepath.Join(dir, "archive"), filepath.Join(dir, "out")
	testkit.Must(t, os.WriteFile(file, data, 0o644))
	err := archive.Unpack(t.Context(), file, tree.NewWriter(root), opt)
	got := files{}
	testkit.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == file {
			return err
		}
		rel, inside := strings.CutPrefix(path, root+"/")
		if !inside {
			t.Errorf("%s was written", path)
		}
		if target, err := os.Readlink(path); err == nil {
			got[rel] = "-> " + target
			return nil
		}
		got[rel] = testkit.Read(t, path)
		info, err := entry.Info()
		if err == nil && (info.Mode()&0o100 != 0) != strings.HasPrefix(got[rel], "#!") {
			t.Errorf("%s has mode %s", rel, info.Mode())
		}
		return err
	}))
	return got, err
}

func TestUnpacksWhatRealToolsPack(t *testing.T) {
	want := files{"bin/tool": "#!/bin/sh\n", "bin/alias": "-> tool", "é ü/" + strings.Repeat("long", 40): "text", "empty": ""}
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, "tool-1.0"), want)
	for _, command := range []string{"tar -cf -", "tar -czf -", "tar --format=pax -czf -"} {
		words := append(strings.Fields(command), "./tool-1.0")
		cmd := exec.Command(testkit.Need(t, words[0]), words[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "COPYFILE_DISABLE=1")
		data, err := cmd.Output()
		testkit.Must(t, err)
		if got, err := unpack(t, data, archive.Options{StripRoot: true}); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: %v, %v", command, got, err)
		}
	}
}

func TestSoundArchives(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want files
	}{
		"tar.xz":               {at.XZ(at.Tar("top/a", "#!a", "top/b", "-> a")), files{"a": "#!a", "b": "-> a"}},
		"zip":                  {at.Zip("top/", "", "top/a", "#!a", "top/b", "-> a"), files{"a": "#!a", "b": "-> a"}},
		"zip from a Mac":       {at.Zip("top/a", "a", "__MACOSX/top/._a", "x"), files{"a": "a"}},
		"zip from Windows":     {at.Zip(`top\dir\a`, "a"), files{"dir/a": "a"}},
		"two top folders":      {at.Tar("x/a", "a", "y/b", "b"), files{"x/a": "a", "y/b": "b"}},
		"one file":             {at.Tar("a", "#!a"), files{"a": "#!a"}},
		"hard link":            {at.Tar("top/a", "#!a", "top/b", "=> top/a"), files{"a": "#!a", "b": "#!a"}},
		"the same file twice":  {at.Tar("top/a", "a", "top/./a", "a"), files{"a": "a"}},
		"link up and back":     {at.Tar("top/x/a", "-> ../y/b", "top/y/b", "b"), files{"x/a": "-> ../y/b", "y/b": "b"}},
		"padding after a gzip": {append(at.Gzip(at.Tar("a", "a")), make([]byte, 512)...), files{"a": "a"}},
	} {
		if got, err := unpack(t, c.data, archive.Options{StripRoot: true}); err != nil || !maps.Equal(got, c.want) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	const leaves = "leaves the archive's folder"
	refused := func(t *testing.T, data []byte, cause string) {
		_, err := unpack(t, data, archive.Options{StripRoot: true})
		testkit.WantError(t, err, cause)
	}
	for name, c := range map[string]struct {
		entries []string
		cause   string
	}{
		"parent":                 {[]string{"../x", "x"}, leaves},
		"parent further in":      {[]string{"a/../../x", "x"}, leaves},
		"absolute":               {[]string{t.TempDir() + "/x", "x"}, leaves},
		"link to the parent":     {[]string{"a", "-> .."}, leaves},
		"absolute link":          {[]string{"a", "-> " + t.TempDir()}, leaves},
		"link out once stripped": {[]string{"top/a", "-> ../x"}, leaves},
		"link out through links": {[]string{"d/here", "-> ..", "out", "-> d/here/.."}, leaves},
		"link out by case":       {[]string{"d/Here", "-> ..", "out", "-> d/here/.."}, leaves},
		"loop of links":          {[]string{"a", "-> b", "b", "-> a"}, "never ends"},
		"file through a link":    {[]string{"d/", "", "a", "-> d", "a/x", "x"}, "passes through a link"},
		"file over a link":       {[]string{"a", "-> b", "a", "x"}, "two different entries"},
		"two files of one name":  {[]string{"a", "x", "a", "y"}, "two different entries"},
		"git folder":             {[]string{"a", "a", ".git/config", "x"}, ".git"},
		"too deep":               {[]string{"a", "a", strings.Repeat("d/", schema.MaxTreeDepth+1) + "x", "x"}, "deep"},
		"too long":               {[]string{strings.Repeat("n", 5000), "x"}, "longer than"},
	} {
		t.Run(name+" in a tar", func(t *testing.T) { refused(t, at.Gzip(at.Tar(c.entries...)), c.cause) })
		t.Run(name+" in a zip", func(t *testing.T) { refused(t, at.Zip(c.entries...), c.cause) })
	}

	many := make([]string, 0, 2*schema.MaxTreeFiles+2)
	for i := range schema.MaxTreeFiles + 1 {
		many = append(many, fmt.Sprint(i), "")
	}
	copies := []string{"a", strings.Repeat("x", 1<<20)}
	for i := range 1024 {
		copies = append(copies, fmt.Sprint(i), "=> a")
	}
	for name, c := range map[string]struct {
		data  []byte
		cause string
	}{
		"backslashes":             {at.Zip(`..\x`, "x"), leaves},
		"hard link out":           {at.Tar("a", "=> ../x"), "not a file in the archive"},
		"hard link to a link":     {at.Tar("a", "-> b", "c", "=> a"), "not a file in the archive"},
		"pipe":                    {at.Tar("a", "|"), "special file"},
		"too large":               {at.Gzip(at.Announcing(schema.MaxTreeBytes + 1)), "limit of 1024 MiB"},
		"too large by hard links": {at.Tar(copies...), "limit of 1024 MiB"},
		"too many":                {at.Zip(many...), "limit of 200000 files"},
		"empty":                   {nil, "not a zip"},
		"web page":                {bytes.Repeat([]byte("<html>"), 200), "not a zip"},
		"gzip of no tar":          {at.Gzip([]byte("text")), "not a zip"},
		"changed byte":            {bytes.Replace(at.Zip("a", "content"), []byte("content"), []byte("Content"), 1), "damaged"},
	} {
		t.Run(name, func(t *testing.T) { refused(t, c.data, c.cause) })
	}
}

// An archive that is cut anywhere is refused before anything is written, or has lost only its padding.
func TestTruncation(t *testing.T) {
	entries := []string{"a", strings.Repeat("first ", 200), "b", "#!second", "c", "-> a"}
	want := files{"a": entries[1], "b": entries[3], "c": entries[5]}
	random, plain := rand.New(rand.NewPCG(1, 2)), at.Tar(entries...)
	for format, data := range map[string][]byte{"tar": plain, "tar.gz": at.Gzip(plain), "tar.xz": at.XZ(plain), "zip": at.Zip(entries...)} {
		cuts := random.Perm(len(data))[:100]
		if format == "tar" {
			cuts = slices.Concat(cuts[:96], []int{512, 2048, 2560, 3072}) // between entries, and after a header
		}
		for _, cut := range cuts {
			if got, err := unpack(t, data[:cut], archive.Options{}); err == nil && !maps.Equal(got, want) || err != nil && len(got) > 0 {
				t.Errorf("%s cut at %d of %d: %v, %v", format, cut, len(data), slices.Collect(maps.Keys(got)), err)
			}
		}
	}
}
