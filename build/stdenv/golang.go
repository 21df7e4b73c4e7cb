package stdenv

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"

	"clawd/schema"
)

// GoCompile is buildGoModule's build step.
type GoCompile struct {
	schema.GoBuild
	Dir, Bin string // the module, and where its commands go
	// Go runs the go command in Dir.
	Go func(stdout io.Writer, args ...string) error
}

// Run builds the commands.
func (g GoCompile) Run() error {
	flags := []string{"-trimpath", "-buildvcs=false"}
	if len(g.Tags) > 0 {
		flags = append(flags, "-tags="+strings.Join(strings.Fields(strings.Join(g.Tags, " ")), ","))
	}
	packages, err := g.packages(flags)
	if err != nil {
		return err
	}
	ldflags := strings.Join(g.LDFlags, " ")
	return g.Go(io.Discard, slices.Concat([]string{"build", "-o", g.Bin + "/", "-ldflags=" + ldflags}, flags, packages)...)
}

// packages returns subPackages, or else every main package but those that nixpkgs passes over.
func (g GoCompile) packages(flags []string) ([]string, error) {
	var packages []string
	for _, name := range g.Packages {
		packages = append(packages, "."+path.Clean("/"+name))
	}
	if len(packages) > 0 {
		return packages, nil
	}
	if !g.excludesAny() {
		return []string{"./..."}, nil
	}
	var list bytes.Buffer
	const mains = `{{if eq .Name "main"}}{{.Dir}}{{end}}`
	if err := g.Go(&list, slices.Concat([]string{"list", "-e", "-find", "-f", mains}, flags, []string{"./..."})...); err != nil {
		return nil, err
	}
	root, _ := filepath.EvalSymlinks(g.Dir)
	for line := range strings.Lines(list.String()) {
		dir, _ := filepath.EvalSymlinks(strings.TrimSuffix(line, "\n"))
		if rel, err := filepath.Rel(root, dir); err == nil && !g.excludes(rel) {
			packages = append(packages, "./"+rel)
		}
	}
	if len(packages) == 0 {
		return nil, errors.New("the Go module has no main package")
	}
	return packages, nil
}

func (g GoCompile) excludes(rel string) bool {
	return slices.ContainsFunc(append([]string{"examples", "Godeps"}, g.Exclude...), func(part string) bool {
		return strings.Contains("./"+rel, part)
	})
}

// excludesAny saves a process for the many modules that have nothing to pass over.
func (g GoCompile) excludesAny() (found bool) {
	_ = filepath.WalkDir(g.Dir+"/", func(dir string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "vendor" && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(dir, ".go") && g.excludes(path.Dir(strings.TrimPrefix(dir, g.Dir+"/"))) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// goCompile takes the options from the shell, where a hook may have changed them.
func (c call) goCompile(ctx context.Context, args []string) error {
	if len(args) != 5 {
		return errors.New("needs five values")
	}
	program, err := interp.LookPathDir(c.Dir, c.Env, "go")
	if err != nil {
		return err
	}
	return GoCompile{
		GoBuild: schema.GoBuild{Packages: strings.Fields(args[1]), Exclude: strings.Fields(args[2]), Tags: strings.Fields(args[3]), LDFlags: args[4:]},
		Dir:     c.Dir, Bin: args[0],
		Go: func(stdout io.Writer, args ...string) error {
			cmd := exec.CommandContext(ctx, program, args...)
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, Environ(c.exported()), stdout, c.Stderr
			return cmd.Run()
		},
	}.Run()
}
