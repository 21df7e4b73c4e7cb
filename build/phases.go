package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/generations/store"
)

func (p *plan) phases(ctx context.Context, n *node) error {
	src, err := p.source(ctx, n)
	if err != nil {
		return err
	}
	if err := p.refuseHoles(n, slices.Concat(n.Phases.Join, mentions(n.texts()...))); err != nil {
		return err
	}
	_, err = p.opt.Store.Build(ctx, n.entry, func(dir string) (info store.Info, err error) {
		j := &job{plan: p, n: n, src: src, dir: dir}
		if j.log, err = p.openLog(n); err != nil {
			return info, err
		}
		defer j.log.Close()
		err = j.run(ctx)
		j.removeFolders()
		if err != nil {
			return info, j.log.explain(ctx, err, j.advice()...)
		}
		info.Refs, err = j.finish(ctx)
		return info, err
	})
	return err
}

func (j *job) run(ctx context.Context) error {
	if err := j.makeFolders(); err != nil {
		return err
	}
	if err := j.gatherTools(ctx); err != nil {
		return err
	}
	if err := j.setVars(ctx); err != nil {
		return err
	}
	fmt.Fprint(j.log, j.toolchains())
	switch ph := j.n.Phases; {
	case ph.Join != nil:
		return j.join(ctx)
	case j.n.env["buildCommand"] != "":
	case ph.Go != nil:
		return j.golang(ctx)
	case ph.Cargo != nil:
		return j.cargo(ctx)
	case ph.NPM != nil:
		return j.npm(ctx)
	case ph.PNPM != nil:
		dir, err := j.unpack(ctx)
		if err == nil {
			err = j.checkManifest(ctx, j.n, dir)
		}
		if err != nil {
			return err
		}
		return j.shell(ctx, stdenv.Rest, dir)
	}
	return j.shell(ctx, stdenv.All, filepath.Join(j.work, "build"))
}

// isScript reports whether an attribute holds shell code for a phase or a hook.
func isScript(name string) bool {
	for _, prefix := range []string{"pre", "post"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" && 'A' <= rest[0] && rest[0] <= 'Z' {
			return true
		}
	}
	return strings.HasSuffix(name, "Phase") || name == "buildCommand" || name == "unpackCmd" || name == "setSourceRoot"
}

// steers reports whether an attribute makes the phases do anything but their default.
func steers(name, value string) bool {
	switch name {
	case "phases", "patches", "srcs", "sourceRoot", "dontUnpack", "dontBuild", "dontInstall", "dontNpmInstall", "npmWorkspace":
		return value != ""
	}
	return value != "" && isScript(name)
}

// scripted reports whether the recipe needs a shell for any attribute but the given ones.
func (n *node) scripted(except ...string) bool {
	for name, value := range n.env {
		if steers(name, value) && !slices.Contains(except, name) {
			return true
		}
	}
	return false
}

// scriptWords returns the words of the recipe's scripts that could be commands.
func (n *node) scriptWords() []string {
	var words []string
	for name, script := range n.env {
		if isScript(name) {
			words = append(words, strings.FieldsFunc(script, func(r rune) bool { return !isPlain(r) })...)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// advice lists what may explain a failure.
func (j *job) advice() []string {
	var lines []string
	if len(j.src.leftOut) > 0 {
		lines = append(lines, "The build did not get these, whose content git keeps elsewhere:\n"+describeHoles(j.src.leftOut), holesFix)
	}
	for _, input := range j.n.inputs {
		if input.System != nil && input.pkg.Hint != "" && !input.pkg.IsInterpreter() && (input.pkg.Kind == system.Library || j.isLibrary(j.n, input)) {
			lines = append(lines, fmt.Sprintf("It may need the library %s. %s", input.label(), input.pkg.Hint))
		}
	}
	tail := bytes.ToLower(j.log.tail)
	if bytes.Contains(tail, []byte("err_pnpm_lockfile_config_mismatch")) {
		lines = append(lines, "pnpm's major versions read their settings from different files. Put the one that the plugin's author uses first on your PATH.")
	}
	if ok, _ := Sandboxed(); ok && slices.ContainsFunc([]string{"permission denied", "eacces", "resolve host", "eai_again"}, func(sign string) bool {
		return bytes.Contains(tail, []byte(sign))
	}) {
		lines = append(lines, "A build has no network, cannot read your home directory, and writes only to its own folder, $TMPDIR and $out.")
	}
	return lines
}

// hasFile reports whether a path exists.
func hasFile(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return !errors.Is(err, os.ErrNotExist)
}
