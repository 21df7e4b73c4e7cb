package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"clawd/cmd/ui"
)

// shape is an input of the wide table. change makes a new version of one plugin in it.
type shape struct {
	name string
	make func() (sources []source, change func(version int))
}

func (b *bench) shapes() []shape {
	var shapes []shape
	repos := func(prefix string, n int, files func(string, string, int) map[string]string) func() ([]source, func(int)) {
		return func() ([]source, func(int)) {
			sources := b.publish(fmt.Sprint(prefix, n, "-"), n, files)
			return sources, b.committer(sources[0].name, "", sources[0].name, files)
		}
	}
	for _, n := range []int{1, 10, 100, 1000} {
		shapes = append(shapes, shape{ui.Count(n, "plugin"), repos("tool", n, pluginFiles)})
	}
	for _, n := range []int{10, 100} {
		shapes = append(shapes, shape{fmt.Sprint(n, " flake plugins"), repos("flake", n, flakeFiles)})
	}
	for _, n := range []int{100, 1000} {
		shapes = append(shapes, shape{fmt.Sprint(n, " skills in one repo"), func() ([]source, func(int)) {
			repo, files := fmt.Sprint("skills", n), map[string]string{}
			skill := func(_, name string, version int) map[string]string {
				return map[string]string{"skills/" + name + "/SKILL.md": skillText(name, version)}
			}
			for i := range n {
				maps.Copy(files, skill("", fmt.Sprint("skill", i), 1))
			}
			get(b.server.Commit(repo, files))
			return []source{b.source(repo)}, b.committer(repo, "", "skill0", skill)
		}})
	}
	shapes = append(shapes, shape{"10 plugins in one repo", func() (sources []source, _ func(int)) {
		files := map[string]string{}
		for i := range 10 {
			name := fmt.Sprint("part", i)
			maps.Copy(files, pluginFiles(name+"/", name, 1))
			sources = append(sources, source{name: name, url: b.source("mono").url + "&dir=" + name})
		}
		get(b.server.Commit("mono", files))
		return sources, b.committer("mono", "part0/", "part0", pluginFiles)
	}}, shape{"20,000 refs", func() ([]source, func(int)) {
		rev := get(b.server.Commit("refs", pluginFiles("", "refs", 1)))
		var refs strings.Builder
		for i := range 20_000 {
			fmt.Fprintf(&refs, "%s refs/tags/v%05d\n", rev, i)
		}
		write(b.server.Path("refs"), map[string]string{"packed-refs": "# pack-refs with: peeled fully-peeled sorted \n" + refs.String()})
		return []source{b.source("refs")}, b.committer("refs", "", "refs", pluginFiles)
	}}, shape{"`path:` beside 50,000 ignored files", func() ([]source, func(int)) {
		dir := filepath.Join(b.dir, "checkout")
		write(dir, map[string]string{".gitignore": "node_modules/\n"})
		for i := range 50_000 {
			write(dir, map[string]string{fmt.Sprintf("node_modules/m%d/f%d.js", i/20, i): "x"})
		}
		change := func(version int) { write(dir, pluginFiles("", "checkout", version)) }
		change(1)
		return []source{{name: "checkout", url: "path:" + dir}}, change
	}})
	for _, size := range []int{50, 500} {
		shapes = append(shapes, shape{fmt.Sprint(size, " MB source"), func() ([]source, func(int)) {
			s := b.publishLarge(fmt.Sprint("large", size), 5000, size*200)
			return []source{s}, b.committer(s.name, "", s.name, pluginFiles)
		}})
	}
	return shapes
}

func (b *bench) committer(repo, dir, name string, files func(string, string, int) map[string]string) func(int) {
	return func(version int) { get(b.server.Commit(repo, files(dir, name, version))) }
}

// wide times every command on inputs of many shapes, in milliseconds.
func (b *bench) wide() {
	runs := min(b.runs, 3)
	reads := [][]string{{"apply"}, {"lock", "update"}, {"apply", "--dry-run"}, {"status"}, {"list"}, {"generations"}, {"diff", "1"}, {"verify"}, {"doctor"}, {"gc"}}
	header("Input", "Install", "Peak MB", "One changed", "Rollback", "No-op apply", "No-op update", "Dry run", "status", "list", "generations", "diff", "verify", "doctor", "gc")
	finish := func(c *clawd, name string, install sample, upgrade func() sample) {
		cells := []string{name, ms(install.time), mb(install.peak)}
		for _, m := range medians(runs, upgrade, func() sample { defer func() { timed(c.apply()) }(); return timed(c.rollback()) }) {
			cells = append(cells, ms(m.time))
		}
		for _, args := range reads {
			if args[0] == "gc" {
				args = []string{"gc", "--dry-run"}
			}
			cells = append(cells, ms(medians(runs, func() sample { return timed(c.command(args...)) })[0].time))
		}
		row(cells...)
	}
	start := func(s shape) (*clawd, sample, func() sample) {
		sources, change := s.make()
		c, next := b.newClawd(sources, ""), counter()
		install := medians(runs, func() sample { c.reset(false); return timed(c.apply()) })[0]
		return c, install, func() sample {
			change(next())
			settle()
			return timed(c.update(sources[0].name), c.apply())
		}
	}
	for _, s := range b.shapes() {
		if b.only.MatchString(s.name) {
			c, install, upgrade := start(s)
			finish(c, s.name, install, upgrade)
		}
	}
	for _, n := range []int{50, 500} {
		if name := fmt.Sprint(n, " generations of 10 plugins"); b.only.MatchString(name) {
			c, install, upgrade := start(shape{make: func() ([]source, func(int)) {
				sources := b.publish(fmt.Sprint("aged", n, "-"), 10, pluginFiles)
				return sources, b.committer(sources[0].name, "", sources[0].name, pluginFiles)
			}})
			for range n - 1 {
				upgrade()
			}
			finish(c, name, install, upgrade)
		}
	}
	b.reloads()
}

// reloads times the two ways in which a change reaches a running agent.
func (b *bench) reloads() {
	fmt.Println()
	header("Plugins", "`--watch`: edit until live", "ClusterSpace adapter: load", "Reload")
	for _, n := range []int{10, 100, 1000} {
		if !b.only.MatchString("watch reload") {
			break
		}
		var sources []source
		root := filepath.Join(b.dir, fmt.Sprint("watched", n))
		for i := range n {
			name := fmt.Sprint("tool", i)
			write(root, pluginFiles(name+"/", name, 1))
			sources = append(sources, source{name: name, url: "path:" + filepath.Join(root, name)})
		}
		c, next := b.newClawd(sources, `host "clusterspace" {}`), counter()
		timed(c.apply())
		w := startWatch(c)
		edit := medians(b.runs, func() sample {
			return w.after(func() { write(root, map[string]string{"tool0/skills/tool0/SKILL.md": skillText("tool0", next())}) })
		})
		w.stop()
		adapters := get(filepath.Glob(c.home + "/*/*/clusterspace-data/config/tools/clawd.js"))
		adapters = append(adapters, get(filepath.Glob(c.home+"/Library/*/*/clusterspace-data/config/tools/clawd.js"))...)
		if len(adapters) == 0 {
			must(fmt.Errorf("no adapter under %s: %w", c.home, os.ErrNotExist))
		}
		load, reload := timeAdapter(adapters[0], n)
		row(fmt.Sprint(n), ms(edit[0].time), load, reload)
	}
}
