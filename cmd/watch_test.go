package cmd_test

import (
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

const watchedConfig = `plugin "alpha" { source = "path:~/src/alpha" }` + "\n"

// author is a user with the plugin alpha checked out in ~/src/alpha.
type author struct {
	*clawdtest.User
	t *testing.T
}

func newAuthor(t *testing.T) author {
	a := author{clawdtest.NewUser(t), t}
	testkit.Write(t, a.Path("src/alpha"), clawdtest.Plugin("alpha", "v1"))
	a.Config(t, watchedConfig)
	return a
}

func (a author) watch(args ...string) *running {
	a.t.Helper()
	watch := startPiped(a.t, a.Command("clawd", append([]string{"apply", "--watch"}, args...)...))
	watch.await("Watching for changes")
	return watch
}

// save replaces a file by rename, as many editors do.
func (a author) save(file, text string) {
	a.t.Helper()
	a.Write(a.t, map[string]string{file + ".tmp": text})
	testkit.Must(a.t, os.Rename(a.Path(file+".tmp"), a.Path(file)))
}

func (a author) awaitFile(file, text string) {
	a.t.Helper()
	eventually(a.t, text+" in "+file, func() bool {
		data, _ := os.ReadFile(a.Path(file)) // it may not be there yet
		return strings.Contains(string(data), text)
	})
}

// edit saves a new version of alpha's command, and waits until it is live.
func (a author) edit(version string) {
	a.t.Helper()
	a.save("src/alpha/bin/alpha", "#!/bin/sh\necho "+version+"\n")
	a.awaitFile(".local/bin/alpha", version)
}

func TestWatchFollowsEdits(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.Run(t, "clawd", "apply")
	watch := a.watch()
	for i := range 10 {
		a.edit(fmt.Sprint("edit-", i))
	}
	testkit.Must(t, os.WriteFile(a.Path("src/alpha/bin/alpha"), []byte("#!/bin/sh\necho in place\n"), 0o755))
	a.awaitFile(".local/bin/alpha", "in place")

	for _, text := range []string{"new folder", "edit in it"} {
		a.save("src/alpha/skills/alpha/deep/er/notes.md", text)
		a.awaitFile("clawd/skills/alpha/deep/er/notes.md", text)
	}

	testkit.Must(t, watch.cmd.Process.Signal(os.Interrupt))
	out := watch.wantExit(0)
	wantParts(t, out, "Stopped watching")
	wantNone(t, out, "Error")
	if history := a.Run(t, "clawd", "generations", "--json"); strings.Count(history, `"number"`) != 2 {
		t.Errorf("want the generation from before, and the last edit:\n%s", history)
	}
	a.Run(t, "clawd", "rollback")
	wantParts(t, a.Run(t, "alpha"), "alpha v1")
}

func TestWatchOutlivesBrokenEdits(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	watch := a.watch()
	for _, file := range []string{"src/alpha/plugin.json", ".config/clawd/clawd.hcl"} {
		good := testkit.Read(t, a.Path(file))
		a.save(file, "{ broken")
		watch.await(`(?s)Error: .*` + path.Base(file) + ` line 1.*Nothing was changed`)
		wantParts(t, a.Run(t, "alpha"), "alpha v1")
		a.save(file, good)
		watch.await("is live")
	}
	a.edit("mended")
}

func TestWatchFollowsTheConfig(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.Write(t, map[string]string{"dotfiles/clawd.hcl": watchedConfig, ".config/clawd": "-> ../dotfiles"})
	watch := a.watch()

	// Neither the checkout nor the secret's folder exists yet.
	a.save("dotfiles/clawd.hcl", watchedConfig+`plugin "beta" {
		source  = "path:~/later/beta"
		secrets = { TOKEN = "~/.secrets/beta/token" }
	}`)
	watch.await("Error: .*later/beta")
	testkit.Write(t, a.Path("later/beta"), clawdtest.Plugin("beta", "v1"))
	watch.await("Error: .*TOKEN")
	a.save(".secrets/beta/token", "t")
	watch.await(`\+ beta`)
	a.save("later/beta/config/defaults.json", `{"version": "v2"}`)
	a.awaitFile(".config/beta/config.json", "v2")

	a.Run(t, "clawd", "remove", "--no-apply", "beta") // the watch holds no lock while it waits
	watch.await("- beta")
}

func TestWatchFollowsAReplacedCheckout(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.watch()
	testkit.Write(t, a.Path("src/fresh"), clawdtest.Plugin("alpha", "fresh"))
	testkit.Must(t, os.Rename(a.Path("src/alpha"), a.Path("src/old")))
	testkit.Must(t, os.Rename(a.Path("src/fresh"), a.Path("src/alpha")))
	a.awaitFile(".local/bin/alpha", "fresh")
	a.edit("second")
	a.edit("third")
}

func TestWatchWithADevCheckout(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.Publish(t, "alpha", clawdtest.Plugin("alpha", "pinned"))
	a.Config(t, `plugin "alpha" { source = "github:acme/alpha" }`)
	a.Run(t, "clawd", "apply")
	lock := testkit.Read(t, a.Path(".config/clawd/clawd.lock"))
	a.Write(t, map[string]string{"linked": "-> src/alpha"})
	a.watch("--dev", "alpha=linked")
	a.edit("second")
	a.edit("third")
	if testkit.Read(t, a.Path(".config/clawd/clawd.lock")) != lock {
		t.Error("the lockfile changed")
	}
}

func TestWatchRebuildsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	a := author{clawdtest.NewUser(t), t}
	for _, name := range []string{"one", "two"} {
		a.Run(t, "clawd", "new", name, "--lang", "go")
		a.Run(t, "clawd", "add", "./"+name)
	}
	watch := a.watch()
	a.save("one/main.go", "package main\n\nfunc main() { undefinedName() }\n")
	watch.await(`(?s)Error: .*undefinedName`)
	a.save("one/main.go", "package main\n\nfunc main() { println(`edited`) }\n")
	watch.await("is live")
	wantParts(t, a.Run(t, "one"), "edited")
	wantParts(t, watch.text(), "one: building")
	wantNone(t, watch.text(), "two: building")
}

// What clawd writes into the project must not count as an edit of it.
func TestWatchOfAProjectThatIsItsOwnPlugin(t *testing.T) {
	t.Parallel()
	a := newAuthor(t)
	a.Write(t, map[string]string{"src/alpha/clawd.hcl": "scope = \"project\"\nhost \"claude\" {}\nplugin \"alpha\" { source = \"path:.\" }\n"})
	a.watch("--config", "src/alpha")
	a.save("src/alpha/skills/alpha/notes.md", "edited")
	a.awaitFile("src/alpha/.claude/skills/alpha/notes.md", "edited")
	wantParts(t, a.Run(t, "clawd", "apply", "--config", "src/alpha"), "Nothing to do")
}
