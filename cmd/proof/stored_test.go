package proof

import (
	"encoding/base64"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"clawd/activate/stamp"
	"clawd/cmd/clawdtest"
	"clawd/generations"
	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/resolve"
	"clawd/schema"
	"clawd/schema/testkit"
)

var record = flag.Bool("record", false, "write the stored home of the present formats, if there is none")

// A stored home is never edited or removed: users have homes like it.
func TestHomesOfEveryFormatStillWork(t *testing.T) {
	t.Parallel()
	present := fmt.Sprintf("testdata/stored/home-%d-lock-%d.txtar", store.Format, schema.LockVersion)
	if _, err := os.Stat(present); err != nil && *record {
		recordHome(t, present)
	} else if err != nil {
		t.Fatalf("%v; a new format needs: go test ./cmd/proof -run EveryFormat -record", err)
	}
	stored, err := filepath.Glob("testdata/stored/*.txtar")
	testkit.Must(t, err)
	for _, file := range stored {
		t.Run(filepath.Base(file), func(t *testing.T) {
			u := newUser(t)
			u.Git.Close()
			u.loadHome(t, file)
			live := func(version string) {
				t.Helper()
				says(t, u.Run(t, "alpha"), "alpha "+version)
				for _, rel := range []string{"clawd/skills/alpha/SKILL.md", ".openclaw/skills/alpha/SKILL.md", ".config/alpha/config.json"} {
					says(t, testkit.Read(t, u.Path(rel)), version)
				}
			}
			live("v2")
			u.clawd(t, "verify")
			says(t, u.clawd(t, "list"), "alpha", "notes")
			says(t, u.clawd(t, "diff", "--patch", "1", "2"), "+Run alpha v2.", "keyed")

			u.clawd(t, "rollback")
			live("v1")
			says(t, u.Run(t, "keyed"), "plain "+password)

			lock := testkit.Read(t, u.Path(lockFile))
			u.clawd(t, "apply", "--frozen", "--offline")
			live("v2")
			same(t, "the lockfile", testkit.Read(t, u.Path(lockFile)), lock)

			u.clawd(t, "rollback", "1")
			u.clawd(t, "gc", "--keep", "0")
			u.clawd(t, "verify")
			live("v1")
			says(t, u.Run(t, "keyed"), "plain "+password)

			u.clawd(t, "uninstall", "--yes")
			if left := u.visible(t); strings.Contains(left, " -> ") || generations.Exists(u.Path(dataDir)) {
				t.Errorf("uninstall left:\n%s", left)
			}
		})
	}
}

const homeMark = "@HOME@"

// loadHome unpacks a stored home. A store entry that names the home has changed
// by moving, so its marker gets the new hash and index.
func (u user) loadHome(t *testing.T, file string) {
	archive, err := txtar.ParseFile(file)
	testkit.Must(t, err)
	var all []packed
	moved := map[string]bool{}
	for _, stored := range archive.Files {
		mode, rel, _ := strings.Cut(stored.Name, " ")
		f := packed{rel: rel, data: strings.ReplaceAll(strings.TrimSuffix(string(stored.Data), "\n"), homeMark, u.Home)}
		_, err := fmt.Sscanf(mode[1:], "%o", &f.mode)
		testkit.Must(t, err)
		f.mode |= map[byte]fs.FileMode{'d': fs.ModeDir, 'L': fs.ModeSymlink}[mode[0]]
		if inStore, ok := strings.CutPrefix(rel, "./"+dataDir+"/store/"); ok && strings.Contains(f.data, u.Home) {
			moved[strings.Split(inStore, "/")[0]] = true
		}
		all = append(all, f)
	}
	unpacker(u.Home, all)(t)
	for entry := range moved {
		sum, err := tree.Scan(u.Path(dataDir, "store", entry))
		testkit.Must(t, err)
		marker := filepath.Join(dataDir, "valid", entry)
		head, _, _ := strings.Cut(testkit.Read(t, u.Path(marker)), "\n")
		head = regexp.MustCompile(`sha256-[^"]+`).ReplaceAllLiteralString(head, sum.Hash)
		u.Write(t, files{marker: head + "\n" + base64.StdEncoding.EncodeToString(sum.Index) + "\n"})
	}
}

func recordHome(t *testing.T, file string) {
	u := newUser(t)
	u.release(t, "alpha", "v1")
	u.Publish(t, "mono", files{"plugins/notes/SKILL.md": skill("notes")})
	u.Write(t, files{
		secretFile:          password,
		"keyed/plugin.json": `{"name": "keyed", "bin": {"keyed": "run"}}`,
		"keyed/run":         "#!/bin/sh\necho \"$MODE $KEY\"\n",
	})
	u.Config(t, allHosts+plugins("alpha")+`plugin "notes" { source = "github:acme/mono/main?dir=plugins/notes" }`+"\n")
	u.clawd(t, "add", "./keyed", "--env", "MODE=plain", "--secret", "KEY=~/"+secretFile)
	u.Publish(t, "alpha", clawdtest.Plugin("alpha", "v2"))
	u.clawd(t, "lock", "update")
	u.clawd(t, "remove", "keyed")

	boots, err := os.ReadDir(u.Path(dataDir, "synced"))
	testkit.Must(t, err)
	anonymous := strings.NewReplacer(u.Home, homeMark, boots[0].Name(), "0123456789abcdef")
	archive := &txtar.Archive{Comment: []byte("A home as clawd wrote it. Each name has a mode before it, and each content a line end after it.\n")}
	isCache := func(f packed) bool {
		return slices.Contains([]string{resolve.MemoName, stamp.Name}, filepath.Base(f.rel))
	} // they describe this machine
	for _, f := range slices.DeleteFunc(pack(t, u.Home), isCache) {
		stored := txtar.File{Name: fmt.Sprintf("%.1s%o %s", f.mode, f.mode.Perm(), anonymous.Replace(f.rel))}
		if f.data != "" {
			stored.Data = []byte(anonymous.Replace(f.data) + "\n")
		}
		archive.Files = append(archive.Files, stored)
	}
	testkit.Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	testkit.Must(t, os.WriteFile(file, txtar.Format(archive), 0o644))
}
