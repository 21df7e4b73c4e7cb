package stdenv

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

// runScript runs a buildCommand in a new folder, and returns what it prints and its log.
func runScript(t *testing.T, script string) (stdout, log string, err error) {
	t.Helper()
	dir := t.TempDir()
	logs := t.TempDir()
	out, outErr := os.OpenFile(filepath.Join(logs, "out"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	errs, errsErr := os.OpenFile(filepath.Join(logs, "errs"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	testkit.Must(t, errors.Join(outErr, errsErr))
	defer out.Close()
	defer errs.Close()
	vars := map[string]string{"PATH": "/usr/bin:/bin", "HOME": "/h", "TMPDIR": t.TempDir(), "out": filepath.Join(dir, "out"), "buildCommand": script}
	if err = (Job{Stage: All, Dir: dir, Vars: vars}).run(t.Context(), out, errs); err != nil {
		_, _ = errs.WriteString(err.Error())
	}
	return testkit.Read(t, out.Name()), testkit.Read(t, errs.Name()), err
}

func TestShellAgreesWithBash(t *testing.T) {
	const options = "set -eo pipefail; shopt -s nullglob inherit_errexit; "
	bash := testkit.Need(t, "bash")
	if exec.Command(bash, "-c", options).Run() != nil {
		testkit.Missing(t, "bash 4.4 or later")
	}
	for script := range strings.Lines(testkit.Read(t, "testdata/bash.txt")) {
		cmd := exec.Command(bash, "-c", options+`eval "$1"`, "bash", script)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=/usr/bin:/bin", "HOME=/h"}
		want, wantErr := cmd.Output()
		if got, log, err := runScript(t, script); got != string(want) || (err == nil) != (wantErr == nil) {
			t.Errorf("%sbash: %q, %v\nours: %q, %v\n%s", script, want, wantErr, got, err, log)
		}
	}
}

func TestShellRefusesWhatItWouldGetWrong(t *testing.T) {
	for _, script := range []string{`echo ${!x:-d}`, `echo ${x/#a/b}`, `echo "${x[@]/%/b}"`, `exec 3>f`, `rm -f !(a)`, `export -f f`,
		`echo a | while read -n1 c; do :; done`} {
		if out, log, err := runScript(t, script+"; echo went on"); err == nil || out != "" || !strings.Contains(log, "does not support") {
			t.Errorf("%s: got %q, %v\n%s", script, out, err, log)
		}
	}
}

func TestHelpers(t *testing.T) {
	const show = `printf '#!/bin/sh\necho "[${V-unset}] $*"\n' > p; chmod +x p; `
	for _, c := range []struct{ script, want, failure string }{
		{script: show + `makeWrapper p w --set V "it's \$x"; ./w`, want: "[it's $x] \n"},
		{script: show + `makeWrapper p w --set-default V d; ./w; V= ./w`, want: "[d] \n[] \n"},
		{script: show + `makeWrapper p w --unset V; V=1 ./w`, want: "[unset] \n"},
		{script: show + `makeWrapper p w --prefix V : a --suffix V : z; ./w; V=m ./w`, want: "[a:z] \n[a:m:z] \n"},
		{script: show + `makeWrapper p w --prefix V : ""; V=m ./w`, want: "[m] \n"},
		{script: show + `makeWrapper p w --add-flags 'a  b' --append-flag 'y  z' --run 'export V=ran'; ./w m`, want: "[ran] a b m y  z\n"},
		{script: show + `wrapProgram p --add-flags 1; wrapProgram p --add-flags 2; ./p`, want: "[unset] 1 2\n"},
		{script: `makeWrapper /bin/pwd w --chdir /; ./w`, want: "/\n"},
		{script: `touch p; wrapProgram p`, failure: "not an executable file"},
		{script: show + `wrapProgram p --set V`, failure: "--set needs 2 values"},
		{script: show + `wrapProgram p --set 'a;b' c`, failure: "not a variable's name"},
		{script: show + `wrapProgram p --novel`, failure: "unknown option --novel"},

		{script: `echo 'a.a @v@ @w@' > f; v=1; substitute f g --replace . '&' --subst-var v --subst-var-by w 2; cat g`, want: "a&a 1 2\n"},
		{script: `echo a | tee f > g; substituteInPlace f g --replace-warn x y --replace-fail a b; cat f g`, want: "b\nb\n"},
		{script: `echo @v@ @V@ @w@ > f; export v=1 V=2; w=3; substituteAll f g; cat g`, want: "1 @V@ @w@\n"},
		{script: show + `chmod 555 p; substituteInPlace p --replace unset none; ./p`, want: "[none] \n"},
		{script: `substituteInPlace absent --replace a b`, failure: "no such file"},

		{script: `printf '#!/gone/bin/sh\necho ran\n' > p; chmod +x p; patchShebangs --build .; ./p`, want: "ran\n"},
		{script: `touch a.fish _b c; installShellCompletion a.fish _b --bash --name n c; cd $out/share; echo */*/*`,
			want: "bash-completion/completions/n fish/vendor_completions.d/a.fish zsh/site-functions/_b\n"},
		{script: `touch c; installShellCompletion c`, failure: "say which shell"},
		{script: `touch page; installManPage page`, failure: "no section"},
		{script: `touch a b; install -m644 -Dt x/y a b; install a -D --mode=755 z/c; echo x/y/*; [ -x z/c ]`, want: "x/y/a x/y/b\n"},
		{script: `f() { f; }; f`, failure: "without end"},
		{script: `mkdir d; addToSearchPath P d; addToSearchPath P absent; addToSearchPath P d; echo $P`, want: "d:d\n"},
		{script: `a() { echo function; }; b='echo text'; runHook a; runHook b; runHook c`, want: "function\ntext\n"},
	} {
		got, log, err := runScript(t, c.script)
		if got != c.want || (err != nil) != (c.failure != "") || !strings.Contains(log, c.failure) {
			t.Errorf("%s\ngot %q, %v, want %q%s\n%s", c.script, got, err, c.want, c.failure, log)
		}
	}
}

func TestSedArgumentsForBSD(t *testing.T) {
	for gnu, bsd := range map[string]string{
		"-i,s/a/b/,f":            "-i,,s/a/b/,f",
		"f,-ri.old,-e,s/a/b/":    "-E,-i,.old,-e,s/a/b/,f",
		"--in-place,s/a/b/,f":    "-i,,s/a/b/,f",
		"-i,,s/a/b/,f":           "-i,,s/a/b/,f",
		"--unheard-of,-i,s/a//,": "--unheard-of,-i,s/a//,",
	} {
		if got := bsdSedArgs(strings.Split(gnu, ",")); !slices.Equal(got, strings.Split(bsd, ",")) {
			t.Errorf("%s became %q", gnu, got)
		}
	}
}
