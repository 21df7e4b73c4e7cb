// Package stdenv runs a recipe's phases as nixpkgs' standard environment does.
// The shell is an interpreter inside clawd, so it is the same on every platform.
package stdenv

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"clawd/resolve/npm"
)

//go:embed setup.sh
var setup string

// Stage says which phases a job runs.
type Stage string

// A build with dependencies is run as Source and then Rest, and they are fetched in between.
const (
	All    Stage = "all"
	Source Stage = "source" // unpack and patch
	Rest   Stage = "rest"
)

// Job is one run of the shell.
type Job struct {
	Stage     Stage
	Dir       string
	Vars      map[string]string // exported
	StateFile string            // carries the State from Source to Rest
	Node      string            // for the launchers of an npm package
}

// RunFile runs the Job in a JSON file and returns the shell's exit status.
func RunFile(ctx context.Context, file string, stdout, stderr io.Writer) (int, error) {
	var job Job
	if err := readJSON(file, &job); err != nil {
		return 1, err
	}
	err := job.run(ctx, stdout, stderr)
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		return int(status), nil
	}
	return 0, err
}

func readJSON(file string, value any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

func (j Job) run(ctx context.Context, stdout, stderr io.Writer) error {
	var state State
	if j.Stage == Rest {
		if err := readJSON(j.StateFile, &state); err != nil {
			return err
		}
	}
	runner, err := interp.New(interp.Dir(j.Dir), interp.Env(expand.ListEnviron(Environ(j.Vars)...)), interp.StdIO(nil, stdout, stderr),
		interp.CallHandler(asBash), interp.ReadDirHandler2(readDir), interp.OpenHandler(open), interp.ExecHandlers(j.builtins))
	if err != nil {
		return err
	}
	run := func(script string) error {
		program, err := syntax.NewParser().Parse(strings.NewReader(script), "setup.sh")
		if err != nil {
			return err
		}
		return runner.Run(ctx, program)
	}
	if err := run(setup + state.Script); err != nil {
		return err
	}
	vars, funcs := maps.Clone(runner.Vars), maps.Clone(runner.Funcs)
	if err := run("_genericBuild " + string(j.Stage)); err != nil || j.Stage != Source {
		return err
	}
	return saveState(j.StateFile, runner, vars, funcs)
}

// Environ returns variables as NAME=value.
func Environ(vars map[string]string) []string {
	env := make([]string, 0, len(vars))
	for name, value := range vars {
		env = append(env, name+"="+value)
	}
	return env
}

// call is one call of a builtin.
type call struct {
	interp.HandlerContext
	job  Job
	exec func(args ...string) error
}

func (c call) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

func (c call) get(name string) string { return c.Env.Get(name).String() }

func (j Job) builtins(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		c := call{interp.HandlerCtx(ctx), j, func(args ...string) error { return next(ctx, args) }}
		err := c.dispatch(ctx, args[0], args[1:])
		if _, exited := errors.AsType[interp.ExitStatus](err); err == nil || exited {
			return err
		}
		fmt.Fprintf(c.Stderr, "%s: %v\n", strings.TrimPrefix(args[0], "_"), err)
		return interp.ExitStatus(1)
	}
}

func (c call) dispatch(ctx context.Context, name string, args []string) error {
	switch name {
	case "unpackFile":
		return c.unpackFile(ctx, args)
	case "makeWrapper", "makeShellWrapper", "makeBinaryWrapper":
		return c.makeWrapper(args)
	case "wrapProgram", "wrapProgramShell", "wrapProgramBinary":
		return c.wrapProgram(args)
	case "substitute":
		return c.substitute(args)
	case "substituteInPlace":
		return c.substituteInPlace(args)
	case "substituteAll":
		return c.substitute(append(args, substituteAll))
	case "substituteAllInPlace":
		return c.substituteInPlace(append(args, substituteAll))
	case "installShellCompletion":
		return c.installShellCompletion(args)
	case "installManPage":
		return c.installManPage(args)
	case "installBin":
		return c.installBin(args)
	case "patchShebangs":
		return c.patchShebangs(args)
	case "_patchOutputShebangs":
		return c.patchShebangs([]string{c.get("out")})
	case "install":
		return c.install(args)
	case "sed":
		return c.sed(args)
	case "_goCompile":
		return c.goCompile(ctx, args)
	case "_npmPrune":
		return npm.Prune(c.Dir)
	case "_npmCommands":
		if len(args) == 2 {
			return NodeCommands(filepath.Clean(args[0]), args[1], c.job.Node)
		}
	}
	return c.exec(append([]string{name}, args...)...)
}
