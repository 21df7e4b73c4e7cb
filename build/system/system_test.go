package system

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func TestLookup(t *testing.T) {
	for _, c := range []struct {
		attr              string
		kind              Kind
		commands, version string
	}{
		{"protobuf", Tool, "protoc", ""},
		{"nodejs_22", Tool, "node", "22"},
		{"nodejs-18_x", Tool, "node", "18"},
		{"go_1_25", Tool, "go", "1.25"},
		{"python312", Tool, "python3", "3.12"},
		{"ffmpeg_7", Tool, "ffmpeg", ""},
		{"imagemagick", Tool, "magick convert", ""},
		{"python3Packages.edge-tts", Tool, "edge-tts", ""},
		{"python3Packages.requests", Library, "", ""},
		{"unheard-of", Tool, "unheard-of", ""},
		{"zlib.dev", Library, "", ""},
		{"makeWrapper", Hook, "", ""},
		{"autoreconfHook", ForeignHook, "", ""},
	} {
		p := Lookup(c.attr)
		if p.Kind != c.kind || strings.Join(p.Commands, " ") != c.commands || p.MinVersion != c.version || p.Kind <= Library && p.Hint == "" {
			t.Errorf("%s: got %+v", c.attr, p)
		}
	}
}

func TestOlder(t *testing.T) {
	for pair, want := range map[[2]string]bool{{"9.1", "10"}: true, {"1.9", "1.25"}: true, {"22.0.0", "22"}: false, {"1.80.0-nightly", "1.80"}: false, {"1", ""}: false} {
		if Older(pair[0], pair[1]) != want {
			t.Errorf("Older(%q) is not %v", pair, want)
		}
	}
}

func TestUnshimAsksTheVersionManager(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{
		".pyenv/shims/python3": "#!/bin/sh\n", "real/python3": "#!/bin/sh\n",
		".pyenv/bin/pyenv": "#!/bin/sh\necho '" + dir + "/real/'$2\n",
	})
	if got := Unshim(t.Context(), filepath.Join(dir, ".pyenv/shims/python3"), nil); got != filepath.Join(dir, "real/python3") {
		t.Errorf("got %s", got)
	}
}

func TestFilesLeavesOutTheUsersData(t *testing.T) {
	for program, private := range map[string]string{"/h/bin/x": "/h/lib", "/h/.local/bin/x": "/h/.local/share", "/h/.cargo/bin/x": "/h/.cargo"} {
		files := Files(program, "/h")
		if !slices.Contains(files, program) || slices.ContainsFunc(files, func(file string) bool { return Within(private, file) }) {
			t.Errorf("%s may read %q", program, files)
		}
	}
}
