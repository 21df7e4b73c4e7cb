package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// floors times the jobs whose yardstick is not Nix but the bare operation.
func (b *bench) floors() {
	header("Job", "clawd ms", "Bare ms", "Difference ms", "Target", "clawd MB")
	show := func(name, target string, runs int, ours, bare func() sample) {
		m := medians(runs, ours, bare)
		peak := ""
		if m[0].peak > 0 {
			peak = mb(m[0].peak)
		}
		row(name, ms(m[0].time), ms(m[1].time), fmt.Sprintf("%+.1f", (m[0].time-m[1].time).Seconds()*1000), target, peak)
	}
	call := func(path string, args ...string) func() sample {
		return func() sample { return stopwatch(func() { must(exec.Command(path, args...).Run()) }) }
	}

	if name := "Start (`clawd --version`), against an empty Go program"; b.only.MatchString(name) {
		dir := filepath.Join(b.dir, "empty")
		write(dir, map[string]string{"go.mod": "module empty\n", "main.go": "package main\n\nfunc main() {}\n"})
		output(exec.Command("go", "-C", dir, "build", "-o", "empty"))
		show(name, "", 40*b.runs, call(b.clawd, "--version"), call(dir+"/empty"))
	}
	if name := "A call through a launcher with a variable and a secret"; b.only.MatchString(name) {
		dir := filepath.Join(b.dir, "launched")
		write(dir, map[string]string{"plugin.json": `{"name": "nop", "bin": {"nop": "./nop"}}`})
		write(b.dir, map[string]string{"secret": strings.Repeat("s", 40) + "\n"})
		must(os.WriteFile(dir+"/nop", get(os.ReadFile(get(exec.LookPath("true")))), 0o755))
		c := b.newClawd([]source{{"nop", "path:" + dir, fmt.Sprintf("  env = { MODE = \"x\" }\n  secrets = { TOKEN = %q }\n", b.dir+"/secret")}}, "")
		timed(c.apply())
		show(name, "+1", 100*b.runs, call(c.home+"/.local/bin/nop"), call(dir+"/nop"))
	}
	if b.only.MatchString("Go edit") {
		c, edit, bare := b.goPlugin()
		show("Go edit until live, with `apply`, against `go build`", "+200", 2*b.runs, func() sample { edit(); return timed(c.apply()) }, bare)
		w := startWatch(c)
		defer w.stop()
		show("Go edit until live, under `--watch`", "+200", 2*b.runs, func() sample { return w.after(edit) }, bare)
	}
	if name := "A 50 MB, 5,000-file repo, against `git clone --depth 1`"; b.only.MatchString(name) {
		c := b.newClawd([]source{b.publishLarge("large", 5000, 10_000)}, "")
		show(name, "+0, 100 MB", b.runs, func() sample { c.reset(false); return timed(c.apply()) }, func() sample {
			settle()
			return timed(exec.Command("git", "clone", "-q", "--depth=1", b.server.URL+"/large", get(os.MkdirTemp(b.dir, "clone-"))))
		})
	}
}

const goProgram = `package main

import (
	"net/http"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
)

func main() {
	root := &cobra.Command{Use: "edited", RunE: func(c *cobra.Command, _ []string) error {
		return yaml.NewEncoder(c.OutOrStdout()).Encode(map[string]any{"version": %d, "client": http.DefaultClient.Timeout})
	}}
	_ = root.Execute()
}
`

// goPlugin installs a Go plugin with real dependencies. It returns how to edit one
// line of it, and the same edit and a bare build in a copy.
func (b *bench) goPlugin() (c *clawd, edit func(), bare func() sample) {
	ours, theirs := filepath.Join(b.dir, "edited"), filepath.Join(b.dir, "edited-bare")
	mod := "module example.com/edited\n\ngo 1.24\n\n"
	for _, module := range []string{"github.com/spf13/cobra", "go.yaml.in/yaml/v3"} {
		mod += "require " + output(exec.Command("go", "list", "-m", module)) + "\n"
	}
	next := counter()
	for _, dir := range []string{ours, theirs} {
		write(dir, map[string]string{"go.mod": mod, "main.go": fmt.Sprintf(goProgram, 1), "skills/edited/SKILL.md": skillText("edited", 1)})
		output(exec.Command("go", "-C", dir, "mod", "tidy", "-e"))
	}
	c = b.newClawd([]source{{name: "edited", url: "path:" + ours}}, "")
	c.env = []string{"PATH=" + c.home + "/.local/bin:" + output(exec.Command("go", "env", "GOROOT")) + "/bin:/usr/bin:/bin"}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY"} {
		c.env = append(c.env, name+"="+output(exec.Command("go", "env", name)))
	}
	timed(c.apply())
	stamp := int(time.Now().Unix()) // so that no earlier run's cache has these edits
	change := func(dir string) {
		settle()
		write(dir, map[string]string{"main.go": fmt.Sprintf(goProgram, stamp*1000+next())})
	}
	return c, func() { change(ours) }, func() sample {
		change(theirs)
		return timed(exec.Command("go", "-C", theirs, "build", "-o", "edited"))
	}
}

// watch is a running `clawd apply --watch`.
type watch struct {
	*exec.Cmd
	current string
}

func startWatch(c *clawd) *watch {
	w := &watch{c.command("apply", "--watch"), c.home + "/.local/share/clawd/profiles/user/current"}
	must(w.Start())
	time.Sleep(time.Second)
	return w
}

// after times how long it takes from the end of an edit until another generation is live.
func (w *watch) after(edit func()) sample {
	time.Sleep(300 * time.Millisecond) // the last run is over
	was := get(os.Readlink(w.current))
	edit()
	return stopwatch(func() {
		for deadline := time.Now().Add(time.Minute); get(os.Readlink(w.current)) == was; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				must(fmt.Errorf("%s did not switch within a minute", w))
			}
		}
	})
}

func (w *watch) stop() {
	must(w.Process.Signal(os.Interrupt))
	must(w.Wait())
}
