package nix_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"clawd/resolve/nix"
	"clawd/resolve/nix/nixtest"
	"clawd/schema/testkit"
)

type diskFS struct{}

func (diskFS) ReadFile(path string) ([]byte, error)       { return os.ReadFile(path) }
func (diskFS) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (diskFS) Lstat(path string) (fs.FileInfo, error)     { return os.Lstat(path) }
func (diskFS) ReadLink(path string) (string, error)       { return os.Readlink(path) }

// evalJSON evaluates src deeply, as the content of file.
func evalJSON(e *nix.Evaluator, src, file string) (string, error) {
	v, err := e.Eval(src, file)
	if err != nil {
		return "", err
	}
	data, err := e.ToGo(v)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(data)
	return string(text), err
}

// askNix returns what Nix makes of each source as a file in dir: JSON, or "" for
// an error. It uses the REPL, which alone goes on after an error, so one process is enough.
func askNix(t *testing.T, dir string, sources []string) []string {
	t.Helper()
	var script strings.Builder
	for i, src := range sources {
		name := fmt.Sprintf("case%d.nix", i)
		testkit.Write(t, dir, map[string]string{name: " " + src})
		// The stray bracket ends the wait for more input that follows an unexpected end of file.
		fmt.Fprintf(&script, "builtins.trace \"answer %d ${builtins.toJSON (import ./%s)}\" 0\n)\n", i, name)
	}
	script.WriteString(`builtins.trace "finished" 0` + "\n")
	testkit.Write(t, dir, map[string]string{"script": script.String()})
	stdin, err := os.Open(filepath.Join(dir, "script"))
	testkit.Must(t, err)
	defer stdin.Close()

	cmd := nixtest.New(t).Command(t.Context(), "nix", "repl")
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, stdin, &stderr
	if err := cmd.Run(); err != nil || !strings.Contains(stderr.String(), "trace: finished") {
		t.Fatalf("nix repl: %v\n%s", err, &stderr)
	}
	answers := make([]string, len(sources))
	for line := range strings.SplitSeq(stderr.String(), "\n") {
		if rest, ok := strings.CutPrefix(line, "trace: answer "); ok {
			number, answer, _ := strings.Cut(rest, " ")
			i, err := strconv.Atoi(number)
			testkit.Must(t, err)
			answers[i] = answer
		}
	}
	return answers
}

// sameJSON allows for the six digits to which older Nix rounds floats.
func sameJSON(a, b string) bool {
	var x, y any
	return a == b || json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && near(x, y)
}

func near(x, y any) bool {
	if reflect.TypeOf(x) != reflect.TypeOf(y) {
		return false
	}
	switch x := x.(type) {
	case float64:
		y := y.(float64)
		return x == y || math.Abs(x-y) < 1e-5*math.Abs(x)
	case []any:
		return slices.EqualFunc(x, y.([]any), near)
	case map[string]any:
		return maps.EqualFunc(x, y.(map[string]any), near)
	}
	return x == y
}

func realTempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	return dir
}
