package gitconfig

import (
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func home(t *testing.T, files map[string]string) string {
	testkit.Need(t, "git")
	dir := t.TempDir()
	testkit.Write(t, dir, files)
	t.Setenv("HOME", dir)
	t.Setenv("GIT_CONFIG_SYSTEM", dir+"/system")
	for _, name := range []string{"XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_DIR"} {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Chdir("/")
	return dir
}

func wantSameAsGit(t *testing.T, what string) {
	t.Helper()
	out, gitErr := exec.Command("git", "config", "--list", "-z").Output()
	config, err := Load()
	if err != nil || gitErr != nil {
		if err == nil || gitErr == nil {
			t.Fatalf("%q: got %v, git %v", what, err, gitErr)
		}
		return
	}
	var got, want []string
	for _, e := range config {
		got = append(got, strings.Replace(e.Section+"."+e.Subsection+"."+e.Name, "..", ".", 1)+"\n"+e.Value)
	}
	for _, entry := range strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }) {
		if !strings.Contains(entry, "\n") {
			entry += "\ntrue"
		}
		want = append(want, entry)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q:\ngot %q\ngit %q", what, got, want)
	}
}

func TestFilesAndVariables(t *testing.T) {
	dir := home(t, map[string]string{
		"system":             "[a]\nk = system\n",
		".config/git/config": "[a]\nk = xdg\n[include]\npath = more\n",
		".config/git/more":   "[a]\nk = more\n",
		".gitconfig":         "\ufeff[a]\r\nk = before\r\n[include]\r\npath = ~/other\r\npath = missing\r\n[A]\r\nK = after",
		"other":              "[a]\nk = other\n[includeIf \"gitdir:~/\"]\npath = system\n",
		"xdg/git/config":     "[a]\nk = moved\n",
	})
	wantSameAsGit(t, "defaults")
	for _, step := range [][2]string{
		{"GIT_CONFIG_KEY_0", "URL.https://a.b/C.insteadOf"}, {"GIT_CONFIG_VALUE_0", "x:"}, {"GIT_CONFIG_COUNT", "1"},
		{"XDG_CONFIG_HOME", dir + "/xdg"}, {"GIT_CONFIG_NOSYSTEM", "1"},
		{"GIT_CONFIG_GLOBAL", dir + "/other"}, {"GIT_CONFIG_GLOBAL", os.DevNull}, {"GIT_CONFIG_COUNT", "2"},
	} {
		t.Setenv(step[0], step[1])
		wantSameAsGit(t, step[0])
	}
}

func TestRandomSyntax(t *testing.T) {
	dir := home(t, nil)
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{
		"\nkey = ", "\nKey-2=", "\n\tflag\n", "\n[b]", "\n[B.C]\n", "\n[u \"x\\\"Y.z\"] k = ", "word", "é", " ", "  ", "=",
		`"a ; b"`, `" "`, `"`, `\n`, `\"`, `\\`, `\;`, "\\\n", " # note", ";", "\r\n",
	}
	for range 200 {
		text := "[a]\nk = "
		for range 6 {
			text += pieces[random.IntN(len(pieces))]
		}
		testkit.Write(t, dir, map[string]string{".gitconfig": text})
		wantSameAsGit(t, text)
	}
}

func TestErrors(t *testing.T) {
	dir := home(t, map[string]string{".gitconfig": "[a]\n\nk = \"secret\n"})
	_, err := Load()
	testkit.WantError(t, err, ".gitconfig line 3")

	testkit.Write(t, dir, map[string]string{".gitconfig": "[include]\npath = .gitconfig\n"})
	_, err = Load()
	testkit.WantError(t, err, "circle")
}

func TestURLsMatchAsInGit(t *testing.T) {
	home(t, map[string]string{".gitconfig": `
[http "https://a.test/team"]
	proxy = team
[http "https://*.a.test"]
	proxy = wildcard
[http "https://me@a.test"]
	proxy = user
[http "https://A.test:443/"]
	proxy = host
[http]
	proxy = any
[url "short/"]
	insteadOf = https://a.test/
[url "long/"]
	insteadOf = https://a.test/team/
	pushInsteadOf = https://a.test/team/r
`})
	config, err := Load()
	testkit.Must(t, err)
	git := func(args ...string) string {
		out, err := exec.Command("git", args...).Output()
		testkit.Must(t, err)
		return strings.TrimSpace(string(out))
	}
	for _, address := range []string{
		"https://a.test/r", "https://a.test/team/r", "https://a.test/teams", "https://me@a.test/r", "http://a.test/r",
		"https://x.a.test/r", "https://y.x.a.test/r", "https://a.test:8443/r", "https://a.test.b.test/r",
	} {
		target, err := url.Parse(address)
		testkit.Must(t, err)
		if got, want := config.LastForURL("http", "proxy", target), git("config", "--get-urlmatch", "http.proxy", address); got != want {
			t.Errorf("%s has the proxy %q, in git %q", address, got, want)
		}
		if got, want := config.Rewrite(address), git("ls-remote", "--get-url", address); got != want {
			t.Errorf("%s becomes %q, in git %q", address, got, want)
		}
	}
}
