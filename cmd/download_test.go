package cmd_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"clawd/generations/tree"
	at "clawd/resolve/archive/archivetest"
	"clawd/resolve/git/gittest"
	"clawd/resolve/web/webtest"
	"clawd/schema"
	"clawd/schema/testkit"
)

// releases is where the plugins below say that their files are. A mirror leads to the test's server.
const releases = "https://releases.invalid"

type downloader struct {
	*shopper
	server *webtest.Server
}

func newDownloader(t *testing.T) *downloader {
	d := &downloader{newShopper(t), webtest.New(t)}
	d.Config(t, fmt.Sprintf("mirrors = { %q = %q }\nplugin \"tool\" { source = \"path:~/tool\" }\n", releases, d.server.URL))
	return d
}

// offer serves data, and makes it the plugin's download for this system.
func (d *downloader) offer(name string, data []byte, bin string) {
	d.server.Put("/"+name, data)
	d.Write(d.t, map[string]string{"tool/plugin.json": fmt.Sprintf(`{"name": "tool", "bin": {"tool": %q}, "build": {"download": {
		%q: {"url": "%s/%s", "hash": %q}, "any": {"url": "%[3]s/for-others", "hash": %[5]q}}}}`, bin, schema.ThisSystem(), releases, name, webtest.SRI(data))})
}

func says(text string) string { return "#!/bin/sh\necho " + text + "\n" }

func TestDownloadFormats(t *testing.T) {
	t.Parallel()
	d := newDownloader(t)
	for _, c := range []struct {
		name, bin string
		pack      func(script string) []byte
	}{
		{"a.tar.gz", "tool", func(s string) []byte { return at.Gzip(at.Tar("./tool", s, "./LICENSE", "text")) }},
		{"a.tar.xz", "v1/bin/tool", func(s string) []byte { return at.XZ(at.Tar("v1/bin/tool", "-> ../real", "v1/real", s)) }},
		{"a.zip", "tool", func(s string) []byte { return at.Zip("tool", s) }},
		{"modeless.zip", "tool", func(s string) []byte { return at.ZipWithoutModes("tool", s) }},
		{"bare", "tool", func(s string) []byte { return []byte(s) }},
	} {
		d.offer(c.name, c.pack(says(c.name)), c.bin)
		d.clawd("apply")
		d.prints(c.name, "tool")
	}
	d.server.Close()
	d.clawd("rollback")
	d.prints("modeless.zip", "tool")
	d.clawd("apply", "--offline")
	d.prints("bare", "tool")
	d.clawd("verify")
}

func TestDownloadsInAFlake(t *testing.T) {
	t.Parallel()
	d := newDownloader(t)
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"tool": says("unpacked")})
	treeHash, err := tree.Hash(dir)
	testkit.Must(t, err)
	data := at.Zip("v1/tool", says("unpacked"))
	d.server.Put("/a.zip", data)
	use := func(fetcher, hash string) {
		d.Write(t, map[string]string{"tool/flake.nix": fmt.Sprintf(`{ outputs = { nixpkgs, ... }: { openclawPlugin = system:
			with import nixpkgs { inherit system; }; { name = "tool"; skills = []; packages = [ (stdenv.mkDerivation {
				name = "tool"; src = %s { urls = [ "%s/gone.zip" "%[2]s/a.zip" ]; hash = %q; };
				installPhase = "install -D tool $out/bin/tool";
			}) ]; }; }; }`, fetcher, releases, hash)})
	}
	use("fetchzip", "sha256-"+strings.Repeat("A", 43)+"=")
	d.refused([]string{"checksum mismatch", treeHash}, "apply")
	for fetcher, hash := range map[string]string{"fetchzip": treeHash, "fetchurl": webtest.SRI(data)} {
		use(fetcher, hash)
		d.clawd("apply")
		d.prints("unpacked", "tool")
	}
}

func TestBadDownloadsChangeNothing(t *testing.T) {
	t.Parallel()
	d := newDownloader(t)
	good := at.Gzip(at.Tar("tool", says("good")))
	d.offer("good.tar.gz", good, "tool")
	d.clawd("apply")

	outside := filepath.Join(t.TempDir(), "planted")
	xz, zip := at.XZ(at.Tar("tool", says("cut"))), at.Zip("tool", says("cut"))
	for name, c := range map[string]struct {
		data  []byte
		cause string
	}{
		"cut.tar.gz":   {good[:len(good)-9], "cut short"},
		"cut.tar.xz":   {xz[:len(xz)-9], "cut short"},
		"cut.zip":      {zip[:len(zip)-9], "cut short"},
		"page.zip":     {[]byte("<html>"), "not a zip"},
		"parent.tar":   {at.Tar("tool", says("bad"), "../planted", "x"), "leaves the archive's folder"},
		"absolute.zip": {at.Zip("tool", says("bad"), outside, "x"), "leaves the archive's folder"},
		"link.tar":     {at.Tar("tool", says("bad"), "out", "-> "+filepath.Dir(outside), "out/planted", "x"), "leaves the archive's folder"},
		"huge.tar.gz":  {at.Gzip(at.Announcing(1 << 40)), "limit of 1024 MiB"},
		"folder.tar":   {at.Tar("tool/", ""), "not an executable file"},
		"other.tar":    {at.Tar("other", says("bad")), "has no"},
	} {
		d.offer(name, c.data, "tool")
		d.refused([]string{c.cause}, "apply")
	}
	if _, err := os.Lstat(outside); err == nil {
		t.Errorf("%s was written", outside)
	}

	next := at.Gzip(at.Tar("tool", says("next")))
	d.offer("next.tar.gz", next, "tool")
	d.refused([]string{"--offline"}, "apply", "--offline")
	d.server.Put("/next.tar.gz", good)
	d.refused([]string{"checksum mismatch", webtest.SRI(next), webtest.SRI(good)}, "apply")
	d.server.Put("/next.tar.gz", next)
	for cause, hook := range map[string]gittest.Hook{
		"checksum mismatch": gittest.Truncate,
		"404":               gittest.Status(404),
		"asks to wait 1h":   gittest.Status(429, "Retry-After", "3600"),
		"tried 4 times":     gittest.Reset,
		"sent nothing":      gittest.Stall,
	} {
		d.server.SetHook(hook)
		d.impatient(cause == "sent nothing", "100ms", func() { d.refused([]string{cause}, "apply") })
	}
	d.prints("good", "tool")

	// Faults that pass, and a redirect, do no harm.
	cdn := webtest.New(t)
	cdn.Put("/next.tar.gz", next)
	d.server.SetHook(inTurn(gittest.Status(503), gittest.Status(429, "Retry-After", "1"), gittest.Redirect(cdn.URL)))
	d.clawd("apply")
	d.prints("next", "tool")
	d.clawd("verify")
}

// inTurn gives each hook one request, and leaves the rest alone.
func inTurn(hooks ...gittest.Hook) gittest.Hook {
	queue := make(chan gittest.Hook, len(hooks))
	for _, hook := range hooks {
		queue <- hook
	}
	return func(w http.ResponseWriter, r *http.Request, files http.Handler) {
		select {
		case hook := <-queue:
			hook(w, r, files)
		default:
			files.ServeHTTP(w, r)
		}
	}
}
