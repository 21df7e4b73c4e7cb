package build

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func TestRelocatedScriptsSeeTheExactPath(t *testing.T) {
	const script = "#!/bin/sh\nshow() { printf '%s\\n' \"$1\"; }\nshow /old/a\nshow '/old/a'\nshow \"/old/a\"\nshow \"$(show /old/a)\"\n" +
		"cat <<E\n/old/a\nE\ncat <<'E'\n/old/a\nE\n"
	random, letters := rand.New(rand.NewPCG(1, 2)), []rune("aé '\"$`\\*;&(#~")
	for range 40 {
		to := "/"
		for range 6 {
			to += string(letters[random.IntN(len(letters))])
		}
		text, err := relocate([]byte(script), "script", "/old", to)
		testkit.Must(t, err)
		if out, err := exec.Command("/bin/sh", "-c", string(text)).CombinedOutput(); err != nil || string(out) != strings.Repeat(to+"/a\n", 6) {
			t.Fatalf("for %s: %v\n%s\nfrom\n%s", to, err, out, text)
		}
	}
}

func TestRelocateOtherFiles(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": "/long/old/a"}`:          `{"a": "/o'\"/a"}`,
		`load('/long/old/a')`:           `load('/o\'"/a')`,
		"\x00/long/old/a\x00":           "\x00//////o'\"/a\x00",
		"#!/long/old/python -u\npass\n": `#!/usr/bin/env -S -- '/o\'"'/python -u` + "\npass\n",
	} {
		if got, err := relocate([]byte(text), "file", "/long/old", `/o'"`); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v; want %q", text, got, err, want)
		}
	}
	_, err := relocate([]byte("\x00/old"), "program", "/old", "/much longer")
	testkit.WantError(t, err, "program", "CLAWD_HOME")
}
