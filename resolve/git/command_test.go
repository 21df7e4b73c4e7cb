package git

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"clawd/schema/testkit"
)

func TestLocalRepositories(t *testing.T) {
	w := newWorld(t)
	t.Setenv("GIT_DIR", "/nowhere") // as inside a git hook
	t.Setenv("GIT_OBJECT_DIRECTORY", "/nowhere")
	w.wantInstall("file://" + w.Path("o/r"))
	w.wantInstall("file://" + strings.ReplaceAll(w.Path("o/r"), "o/r", "o/%72"))

	rev := w.commit()
	checkout := w.home + "/it's a checkout"
	w.git("clone", "--depth=1", "file://"+w.Path("o/r"), checkout)
	testkit.Write(t, checkout, files{"file": "not committed"})
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	w.gitconfig(fmt.Sprintf("[url %q]\ninsteadOf = %s\n", checkout, w.url()))
	w.must(w.install(w.url()))
	w.wantTree(rev)

	_, err := w.install("file://" + w.home)
	testkit.WantError(t, err, w.home, "does not appear to be a git repository", "path: source")
	w.wantRequests(0)

	t.Setenv("PATH", "")
	_, err = w.install(w.url())
	testkit.WantError(t, err, "Install git")
}

func TestMirrorsComeBeforeInsteadOf(t *testing.T) {
	w := newWorld(t)
	w.options.Mirrors = files{w.URL + "/upstream/": w.URL + "/mirror/"}
	w.gitconfig(fmt.Sprintf("[url \"%[1]s/o/\"]\ninsteadOf = %[1]s/mirror/\n[url \"%[1]s/wrong/\"]\ninsteadOf = %[1]s/upstream/\n", w.URL))
	w.wantInstall(w.URL + "/upstream/r")

	_, err := w.install(w.URL + "/upstream/gone")
	testkit.WantError(t, err, w.URL+"/upstream/gone (at "+w.URL+"/o/gone)")
}

func TestSSH(t *testing.T) {
	w := newWorld(t)
	log := w.standInForSSH()
	w.wantInstall("me@localhost:" + w.Path("o/r"))

	os.Unsetenv("GIT_SSH_COMMAND")
	w.gitconfig("[core]\nsshCommand = ~/bin/ssh -i key\n")
	w.wantInstall("ssh://me@localhost:2222" + w.Path("o/r"))
	want := "-i key -o SendEnv=GIT_PROTOCOL -p 2222 me@localhost git-upload-pack '" + w.Path("o/r") + "'\n"
	if got := testkit.Read(t, log); !strings.HasSuffix(got, want) {
		t.Errorf("ssh got\n%swant\n%s", got, want)
	}

	_, err := w.install("localhost:'; touch ~/ran; '")
	testkit.WantError(t, err, "no repository answered")
	if _, err := os.Stat(w.home + "/ran"); err == nil {
		t.Error("the path ran as a command")
	}
	for _, url := range []string{"ssh://-oProxyCommand=x/r", "-oProxyCommand=x:r", "localhost:--help", "a$(b)@localhost:r"} {
		_, err := w.install(url)
		testkit.WantError(t, err, "not a safe SSH address")
	}
}

func TestSSHFailures(t *testing.T) {
	w := newWorld(t)
	t.Setenv("GIT_SSH_COMMAND", "echo 'Permission denied (publickey).' >&2; exit 255; :")
	_, err := w.install("git@localhost:o/r")
	testkit.WantError(t, err, "git@localhost:o/r", "Permission denied (publickey)", "ssh-agent")

	w.options.Stall = 50 * time.Millisecond
	t.Setenv("GIT_SSH_COMMAND", "sleep 600; :")
	_, err = w.install("git@localhost:o/r")
	testkit.WantError(t, err, "sent nothing")
}
