package proof

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"clawd/generations/tree"
	"clawd/schema/testkit"
)

// packed is a folder, a file with its content, or a link with its target.
type packed struct {
	rel  string
	mode fs.FileMode
	data string
}

// pack reads a folder into memory, parents first.
func pack(t testing.TB, dir string) (all []packed) {
	t.Helper()
	testkit.Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		f := packed{rel: "." + path[len(dir):], mode: info.Mode()}
		switch f.mode.Type() {
		case fs.ModeSymlink:
			f.data, err = os.Readlink(path)
		case 0:
			f.data = testkit.Read(t, path)
		}
		all = append(all, f)
		return err
	}))
	return all
}

// unpacker returns a function that makes dir hold exactly these files.
func unpacker(dir string, all []packed) func(testing.TB) {
	return func(t testing.TB) {
		t.Helper()
		testkit.Must(t, tree.RemoveAll(dir))
		for _, f := range all {
			switch path := filepath.Join(dir, f.rel); f.mode.Type() {
			case fs.ModeDir:
				testkit.Must(t, os.Mkdir(path, f.mode.Perm()))
			case fs.ModeSymlink:
				testkit.Must(t, os.Symlink(f.data, path))
			default:
				testkit.Must(t, os.WriteFile(path, []byte(f.data), f.mode.Perm()))
			}
		}
	}
}
