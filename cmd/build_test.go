package cmd_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/sumdb/dirhash"

	"clawd/build"
	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

// TestBuildScripts adds the condition [sandbox], and the command rust, which puts that toolchain on PATH.
func TestBuildScripts(t *testing.T) {
	testkit.Need(t, "make")
	testkit.Need(t, "patch")
	testkit.Need(t, "python3")
	params := clawdtest.Scripts(t, "testdata/build")
	params.Condition = func(name string) (bool, error) {
		if ok, _ := build.Sandboxed(); name == "sandbox" {
			return ok, nil
		}
		return false, fmt.Errorf("unknown condition %s", name)
	}
	scripts, err := filepath.Glob("testdata/build/*.txtar")
	testkit.Must(t, err)
	sysroot, rustErr := exec.Command("rustc", "--print", "sysroot").Output()
	params.Cmds["rust"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Setenv("PATH", filepath.Join(strings.TrimSpace(string(sysroot)), "bin")+":"+ts.Getenv("PATH"))
	}
	params.Dir = ""
	for _, script := range scripts {
		if filepath.Base(script) == "cargo.txtar" && rustErr != nil {
			t.Run("cargo", func(t *testing.T) { testkit.Missing(t, "Rust") })
		} else {
			params.Files = append(params.Files, script)
		}
	}
	testscript.Run(t, params)
}

func needSandbox(t *testing.T) {
	t.Helper()
	if ok, why := build.Sandboxed(); !ok {
		testkit.Missing(t, "Landlock ("+why+")")
	}
}

// useScript configures one plugin, whose command "tool" is installed after the script has run.
func useScript(t *testing.T, u *clawdtest.User, script string) {
	t.Helper()
	u.Config(t, `plugin "tool" { source = "path:~/tool" }`)
	u.Write(t, map[string]string{
		"tool/plugin.json": `{"name": "tool", "bin": {"tool": "./out"}, "build": {"script": ["bash ./script", "cp script out"]}}`,
		"tool/script":      "#!/bin/bash\n" + script,
	})
}

func TestBuildGivesTheSameBytesInAnotherHome(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "cc")
	var binaries []string
	for _, name := range []string{"plain", `Zoë's "own" home`} {
		u := clawdtest.NewUser(t)
		u.Home = u.Path(name)
		u.Env = clawdtest.Env(t, u.Home, u.Git.URL)
		u.Config(t, `plugin "adder" { source = "path:~/adder" }`)
		u.Write(t, map[string]string{
			"adder/go.mod":          "module example.com/adder\n\ngo 1.21\n",
			"adder/include/adder.h": "static int adder(int a, int b) { return a + b; }\n",
			"adder/main.go":         "package main\n\n// #cgo CFLAGS: -I${SRCDIR}/include\n// #include <adder.h>\nimport \"C\"\n\nfunc main() { println(C.adder(2, 3)) }\n",
		})
		u.Run(t, "clawd", "apply")
		if got := u.Run(t, "adder"); got != "5\n" {
			t.Fatalf("adder printed %q", got)
		}
		binaries = append(binaries, testkit.Read(t, u.Path(".local/bin/adder")))
	}
	if binaries[0] != binaries[1] {
		t.Error("the two homes have different programs")
	}
}

func TestBuildFetchesGoModulesOnceAndChecksThem(t *testing.T) {
	t.Parallel()
	const goMod, prefix = "module example.com/word\n", "example.com/word@v1.0.0/"
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": goMod, "word.go": "package word\n\nconst Word = \"fetched\"\n"} {
		f, err := w.Create(prefix + name)
		testkit.Must(t, err)
		_, err = io.WriteString(f, text)
		testkit.Must(t, err)
	}
	testkit.Must(t, w.Close())
	u := clawdtest.NewUser(t)
	u.Write(t, map[string]string{"proxy/example.com/word/@v/v1.0.0.mod": goMod, "proxy/example.com/word/@v/v1.0.0.zip": archive.String(),
		"proxy/example.com/word/@v/v1.0.0.info": `{"Version": "v1.0.0"}`})
	zipSum, err := dirhash.HashZip(u.Path("proxy/example.com/word/@v/v1.0.0.zip"), dirhash.Hash1)
	testkit.Must(t, err)
	modSum, err := dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(goMod)), nil })
	testkit.Must(t, err)
	write := func(sum, greeting string) {
		u.Write(t, map[string]string{
			"say/go.mod":  "module example.com/say\n\ngo 1.21\n\nrequire example.com/word v1.0.0\n",
			"say/go.sum":  fmt.Sprintf("example.com/word v1.0.0 %s\nexample.com/word v1.0.0/go.mod %s\n", sum, modSum),
			"say/main.go": fmt.Sprintf("package main\n\nimport \"example.com/word\"\n\nfunc main() { println(%q, word.Word) }\n", greeting),
		})
	}
	refused := func(want string, args ...string) {
		t.Helper()
		if out, err := u.Command("clawd", args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Fatalf("got %v, want an error with %q:\n%s", err, want, out)
		}
	}
	u.Env = append(u.Env, "GOMODCACHE=", "GOPROXY=file://"+u.Path("proxy"), "GONOSUMDB=example.com")
	u.Config(t, `plugin "say" { source = "path:~/say" }`)

	write(modSum, "hello")
	refused("checksum mismatch", "apply")
	write(zipSum, "hello")
	refused("clawd is offline", "apply", "--offline")
	u.Run(t, "clawd", "apply")

	testkit.Must(t, os.RemoveAll(u.Path("proxy")))
	write(zipSum, "edited")
	if out := u.Run(t, "clawd", "apply"); strings.Contains(out, "fetching") {
		t.Errorf("an edit fetched again:\n%s", out)
	}
	if got := u.Run(t, "say"); got != "edited fetched\n" {
		t.Errorf("say printed %q", got)
	}
	for _, stray := range []string{"go", ".cache", ".config/go"} {
		if _, err := os.Lstat(u.Path(stray)); err == nil {
			t.Errorf("the build left ~/%s", stray)
		}
	}
}

func TestBuildCannotReachASocket(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	u := clawdtest.NewUser(t)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer udp.Close()
	local, err := net.Listen("unix", u.Path("s"))
	testkit.Must(t, err)
	defer local.Close()
	testkit.Need(t, "perl")
	useScript(t, u, fmt.Sprintf(`
		echo > /dev/tcp/127.0.0.1/%d && echo reached tcp
		echo > /dev/udp/127.0.0.1/%d && echo reached udp
		perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0); print "reached unix\n" if connect(S, pack_sockaddr_un(shift))' %s
		echo tried`, tcp.Addr().(*net.TCPAddr).Port, udp.LocalAddr().(*net.UDPAddr).Port, u.Path("s")))
	if out := u.Run(t, "clawd", "apply", "--verbose"); strings.Contains(out, "reached") || !strings.Contains(out, "tried") {
		t.Errorf("in the build:\n%s", out)
	}
	if out := u.Run(t, "tool"); strings.Count(out, "reached") != 3 {
		t.Errorf("outside the build:\n%s", out)
	}
}

func TestBuildLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "ps")
	for name, signal := range map[string]syscall.Signal{"end": 0, "ctrl-c": syscall.SIGINT, "term": syscall.SIGTERM, "kill": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, mark, temp := clawdtest.NewUser(t), rand.Text(), t.TempDir()
			u.Env = append(u.Env, "TMPDIR="+temp)
			script := "trap '' INT TERM HUP\nmark=" + mark + "\n(exec -a $mark sleep 600) &\n"
			if runtime.GOOS == "linux" {
				script += "setsid bash -c \"exec -a $mark sleep 600\" &\n"
			}
			if script += "echo started\n"; signal != 0 {
				script += "wait\n"
			}
			useScript(t, u, script)
			cmd := u.Command("clawd", "apply", "--verbose")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stderr, err := cmd.StderrPipe()
			testkit.Must(t, errors.Join(err, cmd.Start()))
			lines := bufio.NewScanner(stderr)
			for !strings.HasSuffix(lines.Text(), "started") {
				if !lines.Scan() {
					t.Fatal("the build never started")
				}
			}
			running := func() bool { return strings.Contains(u.Run(t, testkit.Need(t, "ps"), "-Aww", "-o", "args"), mark) }
			if signal != 0 {
				for !running() {
					time.Sleep(10 * time.Millisecond)
				}
				testkit.Must(t, syscall.Kill(-cmd.Process.Pid, signal))
			}
			_, _ = io.Copy(io.Discard, stderr)
			if err := cmd.Wait(); (err == nil) != (signal == 0) {
				t.Fatalf("apply ended with %v", err)
			}
			// Only a clawd that was killed cannot wait for the clean-up.
			for tries := 0; running(); tries++ {
				if signal != syscall.SIGKILL || tries == 1000 {
					t.Fatal("a process of the build is still running")
				}
				time.Sleep(10 * time.Millisecond)
			}
			if _, err := os.Lstat(u.Path(".local/bin/tool")); (err == nil) != (signal == 0) {
				t.Errorf("the command: %v", err)
			}
			if signal == syscall.SIGKILL {
				useScript(t, u, "")
				u.Run(t, "clawd", "apply")
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("%s was left in TMPDIR", left[0].Name())
			}
		})
	}
}
