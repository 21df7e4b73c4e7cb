package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/sandbox"
	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/generations/store"
	"clawd/resolve/proc"
	"clawd/resolve/web"
	"clawd/schema"
)

// job is one run of a Phases recipe.
type job struct {
	*plan
	n   *node
	src source
	log *buildLog

	dir      string // the entry
	temp     string // removed afterwards; steps can read it
	tempLock *os.File
	work     string // in temp; steps can write it
	alias    string // the store, by a plain path

	tools       []tool
	vars        map[string]string
	toolPath    string        // PATH without the recipe's own packages
	node        string        // for an npm package's launchers
	readable    []store.Entry // all that the recipe mentions, and what that refers to
	read, write []string      // what else its scripts may touch
	hidden      []string      // what they may not read in those

	mayHoldPaths bool // the output must be searched for references
	refs         []store.Entry
}

func home() string {
	dir, _ := os.UserHomeDir() // "" matches no path
	return dir
}

// aliased returns the path by which scripts know a file in the store, and any other as it is.
func (j *job) aliased(path string) string {
	for _, dir := range []string{j.opt.Store.Dir(), system.Real(j.opt.Store.Dir())} {
		if rel, ok := strings.CutPrefix(path, dir+"/"); ok {
			return j.alias + "/" + rel
		}
	}
	return path
}

// step returns a sandboxed step that can read the recipe's inputs and tools, and write the build folder and the output.
func (j *job) step(dir string, env map[string]string, args ...string) sandbox.Step {
	step := sandbox.Step{
		Args: args, Dir: dir, Env: stdenv.Environ(env),
		Read: append([]string{j.temp}, j.read...), Write: []string{j.work, j.dir},
		Private: []string{home(), j.opt.Store.Home()}, Hidden: slices.Concat(j.opt.Hidden, j.hidden),
	}
	for _, entry := range j.readable {
		step.Read = append(step.Read, j.opt.Store.Path(entry))
	}
	for _, t := range j.tools {
		step.Read = append(step.Read, t.files...)
	}
	return step
}

// shell runs a stage of the phases in dir.
func (j *job) shell(ctx context.Context, stage stdenv.Stage, dir string) error {
	j.mayHoldPaths = true
	file := filepath.Join(j.temp, "job.json")
	data, err := json.Marshal(stdenv.Job{Stage: stage, Dir: dir, Vars: j.vars, StateFile: j.stateFile(), Node: j.node})
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, data, 0o600); err != nil {
		return err
	}
	args, err := sandbox.ShellArgs(file)
	if err != nil {
		return err
	}
	step := j.step(dir, nil, args...)
	step.Write = append(step.Write, j.write...)
	return sandbox.Run(ctx, step, j.log, j.log)
}

func (j *job) stateFile() string { return filepath.Join(j.work, "state.json") }

// unpack runs the unpack and patch phases, fetches a pnpm store if the recipe has one, and returns the source's folder.
func (j *job) unpack(ctx context.Context) (string, error) {
	if err := j.shell(ctx, stdenv.Source, filepath.Join(j.work, "build")); err != nil {
		return "", err
	}
	var state stdenv.State
	data, err := schema.ReadFile(j.stateFile())
	if err != nil || json.Unmarshal(data, &state) != nil {
		return "", errors.New("its scripts ended before the source was unpacked")
	}
	dir, err := j.confined(state.PWD)
	if err == nil && j.n.Phases.PNPM != nil {
		err = j.pnpmFetch(ctx, dir)
	}
	return dir, err
}

// confined resolves a path that a plugin chose and that clawd will use outside
// the sandbox. It must stay in the build folder or the recipe's inputs.
func (j *job) confined(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", schema.Errorf("the source of %s has no %s", j.n.label(), filepath.Base(path))
	}
	if !system.Within(resolved, j.work) && !slices.ContainsFunc(j.readable, func(entry store.Entry) bool {
		return system.Within(resolved, system.Real(j.opt.Store.Path(entry)))
	}) {
		return "", schema.Errorf("%s in the source of %s leads outside it", filepath.Base(path), j.n.label())
	}
	return resolved, nil
}

// detach replaces those of the named files that are links by copies, so that a
// tool outside the sandbox neither reads nor writes through them.
func (j *job) detach(dir string, names ...string) error {
	if !system.Within(dir, j.work) {
		return schema.Errorf("the recipe for %s builds in %s, which is not its build folder", j.n.label(), dir)
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Readlink(path); err != nil {
			continue
		}
		target, err := j.confined(path)
		if err != nil {
			return err
		}
		data, err := schema.ReadFile(target)
		if err != nil {
			return err
		}
		if err := errors.Join(os.Remove(path), os.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// fetch runs a toolchain's own download command, which runs no code of the
// plugin's, with the user's settings and credentials and outside the sandbox.
// With a nil stdout, all that it prints goes to the log.
func (j *job) fetch(ctx context.Context, dir string, env []string, stdout io.Writer, tool, command string, args ...string) error {
	j.report("fetching dependencies of", j.n)
	defer j.report("building", j.n)
	var stderr bytes.Buffer
	cmd := proc.Command(ctx, j.tool(tool).path, append(strings.Fields(command), args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, &stderr
	if stdout == nil {
		cmd.Stdout = &stderr
	}
	cmd.Env = slices.Concat(os.Environ(), env, []string{"PWD=" + dir, "GIT_TERMINAL_PROMPT=0"})
	err, name := cmd.Run(), tool+" "+command
	fmt.Fprint(j.log, web.Redact(stderr.String()))
	if err != nil && j.opt.Offline {
		return fetchError{err, "they are not all in the cache, and clawd is offline", "Run it once without --offline."}
	} else if err != nil {
		return fetchError{err, name + " failed", "Check that `" + name + "` works in the plugin's source: clawd runs it with your own settings."}
	}
	return nil
}

// fetchError is the failure of a download command, which has written the details to the log.
type fetchError struct {
	error
	cause, fix string
}

// userCache returns a tool's cache: the one that the user has set or already has, or else one of clawd's.
func (b *Builder) userCache(set, usual, name string) (dir string, ours bool) {
	if filepath.IsAbs(set) {
		return set, false
	}
	if info, err := os.Stat(usual); err == nil && info.IsDir() && filepath.IsAbs(usual) {
		return usual, false
	}
	return b.opt.Store.CacheDir(name), true
}
