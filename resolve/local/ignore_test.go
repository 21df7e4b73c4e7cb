package local

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

func TestRandomPatternsAgreeWithGit(t *testing.T) {
	content := files{}
	for _, dir := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "b/c.log/"} {
		for _, name := range []string{"x.log", "y1", "{z}", "#h", "s ", "Up"} {
			content[dir+name] = "x"
		}
	}
	p := newProject(t, content)
	p.git("init")
	p.git("add", "a/b/x.log", "b/y1")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	element := func() string {
		return pick("a", "b", "*", "**", "*.log", "y?", "y[0-9]", "[!a]", "y[[:digit:]]", "{z}", "#h", `\#h`, `s\ `, "up", "[a", "x**g")
	}
	for range 300 {
		ignores := files{}
		for _, file := range []string{".gitignore", "a/.gitignore", ".git/info/exclude", "../.config/git/ignore"} {
			ignores[file] = "\n"
			for range random.IntN(3) {
				ignores[file] += pick("", "", "!") + pick("", "", "/") + pick("", element()+"/") + element() + pick("", "", "/", "/**", " ") + "\n"
			}
		}
		testkit.Write(t, p.dir, ignores)
		want := strings.FieldsFunc(p.git("ls-files", "-z", "--cached", "--others", "--exclude-standard"), func(r rune) bool { return r == 0 })
		l, err := list(t.Context(), p.dir, nil, nil)
		testkit.Must(t, err)
		var got []string
		for _, f := range l.files {
			got = append(got, f.rel)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("with %q\ngot %q\ngit %q", ignores, got, want)
		}
	}
}

func TestIgnoredFolderIsNotEntered(t *testing.T) {
	p := newProject(t, files{".gitignore": "\ufeffnode_modules/\r\n*.log\r\n", "node_modules/a/b": "x", "src/a.log": "x", "src/a": "x"})
	result := p.want(Options{}, ".gitignore", "src/a")
	if !slices.Equal(result.Dirs, []string{p.dir, p.dir + "/src"}) || !slices.Equal(result.Ignored, []string{"node_modules", "src/a.log"}) {
		t.Errorf("read %q, ignored %q", result.Dirs, result.Ignored)
	}
}

func TestForce(t *testing.T) {
	p := newProject(t, files{
		".gitignore": "gen/*\ndist\ntarget\nnode_modules\n*.js\n", "dist/lib/a.js": "x", "gen/a": "x", "bin/tool": "-> ../target/release/tool",
		"target/release/tool": "x", "target/release/junk": "x", "skills/a/SKILL.md": "x", "skills/a/node_modules/m": "x",
	})
	p.want(Options{Force: []string{"./dist/", "gen", "bin/tool", "skills/a", "../outside"}},
		".gitignore", "bin/tool", "dist/lib/a.js", "gen/a", "skills/a/SKILL.md", "target/release/tool")
}

func TestFolderInsideARepository(t *testing.T) {
	p := newProject(t, files{
		".gitignore": "*.log\n/plugins/p/out\n/scratch\n", "plugins/.gitignore": "*.tmp\n", "scratch/p/a.log": "x",
		"plugins/p/a": "x", "plugins/p/a.log": "x", "plugins/p/a.tmp": "x", "plugins/p/a.bak": "x", "plugins/p/out/a": "x", "plugins/p/kept.log": "x",
		"plugins/p/vendor/own.log": "x",
	})
	testkit.Write(t, p.home, files{".gitconfig": "[core]\nexcludesFile = ~/ignore\n", "ignore": "*.bak\n"})
	top := p.dir
	p.git("init")
	p.git("add", "-f", "plugins/p/kept.log")
	p.git("init", "plugins/p/vendor")
	p.dir = top + "/plugins/p"
	p.want(Options{}, "a", "kept.log", "vendor/own.log")

	p.dir = top + "/scratch/p"
	p.want(Options{}, "a.log")
}

func TestKindsOfIndex(t *testing.T) {
	for _, kind := range [][]string{{"status"}, {"update-index", "--index-version=4"}, {"update-index", "--split-index"}} {
		p := newProject(t, files{"out/kept": "x"})
		p.git("init")
		p.git("add", ".")
		p.git("commit", "-m", "first")
		p.git("worktree", "add", p.home+"/linked")
		testkit.Write(t, p.dir, files{".git/info/exclude": "out\n"})
		p.dir = p.home + "/linked"
		p.git(kind...)
		testkit.Write(t, p.dir, files{"out/junk": "x"})
		p.want(Options{}, "out/kept")
	}
}

func TestIgnoreCase(t *testing.T) {
	p := newProject(t, files{".gitignore": "/Build\n", "build/a": "x"})
	p.git("init")
	p.git("config", "core.ignoreCase", "true")
	p.want(Options{}, ".gitignore")
}
