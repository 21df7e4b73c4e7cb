package cmd_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"clawd/cmd/clawdtest"
	"clawd/resolve/archive/archivetest"
	"clawd/schema/testkit"
)

// Crates of the default registry come from the mirror in the user's Cargo settings, checked against Cargo.lock.
func TestCargoTakesCratesFromTheRegistry(t *testing.T) {
	t.Parallel()
	sysroot, err := exec.Command(testkit.Need(t, "rustc"), "--print", "sysroot").Output()
	testkit.Must(t, err)
	rust := filepath.Join(strings.TrimSpace(string(sysroot)), "bin")
	u := clawdtest.NewUser(t)
	u.Env = append(u.Env, "PATH="+u.Path(".local/bin")+":"+rust+":/usr/bin:/bin")

	served := t.TempDir()
	registry := httptest.NewServer(http.FileServer(http.Dir(served)))
	t.Cleanup(registry.Close)
	publish := func(word string) {
		data := archivetest.Gzip(archivetest.Tar(
			"shout-1.0.0/Cargo.toml", "[package]\nname = \"shout\"\nversion = \"1.0.0\"\nedition = \"2021\"\n",
			"shout-1.0.0/src/lib.rs", fmt.Sprintf("pub const WORD: &str = %q;\n", word)))
		testkit.Write(t, served, map[string]string{
			"config.json":                 fmt.Sprintf(`{"dl": "%s/crates"}`, registry.URL),
			"sh/ou/shout":                 fmt.Sprintf(`{"name": "shout", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`+"\n", sha256.Sum256(data)),
			"crates/shout/1.0.0/download": string(data),
		})
	}
	publish("pinned")
	u.Config(t, `plugin "crab" { source = "path:~/crab" }`)
	u.Write(t, map[string]string{
		".cargo/config.toml": fmt.Sprintf("source.crates-io.replace-with = \"mirror\"\nsource.mirror.registry = \"sparse+%s/\"\n", registry.URL),
		"crab/Cargo.toml":    "[package]\nname = \"crab\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[dependencies]\nshout = \"1\"\n",
		"crab/src/main.rs":   `fn main() { println!("{}", shout::WORD) }`,
	})
	u.Run(t, filepath.Join(rust, "cargo"), "generate-lockfile", "--manifest-path", u.Path("crab/Cargo.toml"))
	u.Run(t, "clawd", "apply")
	if got := u.Run(t, "crab"); got != "pinned\n" {
		t.Fatalf("crab printed %q", got)
	}

	publish("swapped")
	u.Run(t, "/bin/rm", "-r", u.Path(".cargo/registry"))
	out, err := u.Command("clawd", "apply", "--rebuild").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "checksum") || u.Run(t, "crab") != "pinned\n" {
		t.Fatalf("a crate that changed was not refused: %v\n%s", err, out)
	}
}
