package clawdtest

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clawd/resolve/git/gittest"
)

// Scripts returns how to run the testscript files in dir. Each starts in $WORK,
// with HOME=$WORK/home and the git server at $GIT; files that begin with "#!" are
// executable. Beside testscript's own commands there are:
//
//	clawd args...            run clawd
//	exits code args...       run clawd and require this exit code
//	refused args...          run clawd and require exit 1 and an unchanged home
//	plugin dir name version  write a Plugin into dir
//	commit owner/repo dir    publish dir; sets $REV and $SHORT
//	publish name version     both, as github:acme/<name>
//	server stop|ok|<status>  take the git server away, restore it, or make it answer with a status
//	requests                 print how many requests the server has had since the last time
//	listing dir [skip...]    print the Listing of dir
func Scripts(t *testing.T, dir string) testscript.Params {
	type serverKey struct{}
	server := func(ts *testscript.TestScript) *gittest.Server { return ts.Value(serverKey{}).(*gittest.Server) }
	commit := func(ts *testscript.TestScript, rev string, err error) {
		ts.Check(err)
		ts.Setenv("REV", rev)
		ts.Setenv("SHORT", rev[:7])
	}
	Binary(t)
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			git, err := gittest.Start(filepath.Join(env.WorkDir, ".git-server"))
			if err != nil {
				return err
			}
			env.Defer(git.Close)
			env.Values[serverKey{}] = git
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(append(env.Vars, Env(t, home, git.URL)...), "GIT="+git.URL, "REQUESTS=0")
			return errors.Join(os.MkdirAll(home, 0o755), markExecutables(env.WorkDir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"clawd": func(ts *testscript.TestScript, neg bool, args []string) {
				exits(ts, map[bool]int{false: 0, true: 1}[neg], args)
			},
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code, err := strconv.Atoi(args[0])
				ts.Check(err)
				exits(ts, code, args[1:])
			},
			"refused": refused,
			"plugin": func(ts *testscript.TestScript, _ bool, args []string) {
				for name, text := range Plugin(args[1], args[2]) {
					path := filepath.Join(ts.MkAbs(args[0]), name)
					ts.Check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)))
				}
				ts.Check(markExecutables(ts.MkAbs(args[0])))
			},
			"commit": func(ts *testscript.TestScript, _ bool, args []string) {
				rev, err := server(ts).CommitDir(args[0], ts.MkAbs(args[1]))
				commit(ts, rev, err)
			},
			"publish": func(ts *testscript.TestScript, _ bool, args []string) {
				rev, err := server(ts).Commit("acme/"+args[0], Plugin(args[0], args[1]))
				commit(ts, rev, err)
			},
			"server": func(ts *testscript.TestScript, _ bool, args []string) {
				switch code, _ := strconv.Atoi(args[0]); args[0] {
				case "stop":
					server(ts).Close()
				case "ok":
					server(ts).SetHook(nil)
				default:
					server(ts).SetHook(gittest.Status(code))
				}
			},
			"requests": func(ts *testscript.TestScript, _ bool, _ []string) {
				before, _ := strconv.Atoi(ts.Getenv("REQUESTS"))
				now := server(ts).Requests()
				ts.Setenv("REQUESTS", strconv.Itoa(now))
				_, err := ts.Stdout().Write([]byte(strconv.Itoa(now-before) + "\n"))
				ts.Check(err)
			},
			"listing": func(ts *testscript.TestScript, _ bool, args []string) {
				text, err := Listing(ts.MkAbs(args[0]), args[1:]...)
				ts.Check(err)
				_, err = ts.Stdout().Write([]byte(text))
				ts.Check(err)
			},
		},
	}
}

func exits(ts *testscript.TestScript, want int, args []string) {
	got := 0
	if err := ts.Exec("clawd", args...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("clawd exited with %d, want %d", got, want)
	}
}

func refused(ts *testscript.TestScript, _ bool, args []string) {
	state := func() string {
		home, err := Visible(ts.Getenv("HOME"))
		ts.Check(err)
		config, _ := os.ReadFile(ts.MkAbs("clawd.hcl")) // there may be none here
		lock, _ := os.ReadFile(ts.MkAbs("clawd.lock"))
		return strings.Join([]string{home, string(config), string(lock)}, "\n")
	}
	before := state()
	exits(ts, 1, args)
	if after := state(); after != before {
		ts.Fatalf("a refused run changed something:\n%s\nbecame\n%s", before, after)
	}
}

func markExecutables(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		mode := os.FileMode(0o644)
		if bytes.HasPrefix(data, []byte("#!")) {
			mode = 0o755
		}
		return os.Chmod(path, mode)
	})
}
