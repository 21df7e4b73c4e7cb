package system

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"clawd/resolve/proc"
)

// Find returns the first executable file of that name in dirs. Relative folders are passed over.
func Find(command string, dirs []string) (path string, ok bool) {
	if command == "" || strings.Contains(command, "/") {
		return "", false
	}
	for _, dir := range dirs {
		if path := filepath.Join(dir, command); filepath.IsAbs(dir) && IsExecutable(path) {
			return path, true
		}
	}
	return "", false
}

// IsExecutable reports whether path leads to a regular file with an execute bit.
func IsExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// Within reports whether path is dir or lies in it. Both are clean.
func Within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// Real resolves the links in a path, and leaves one that does not exist as it is.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Ask runs one of the user's own programs in the user's environment, and returns what it prints.
// It runs in the home directory, where a version manager answers with the user's default.
func Ask(ctx context.Context, env []string, path string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := proc.Command(ctx, path, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Dir = "/"
	if info, err := os.Stat(os.Getenv("HOME")); err == nil && info.IsDir() {
		cmd.Dir = os.Getenv("HOME")
	}
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// Unshim returns the program behind a version manager's stand-in, which could
// not find it without the user's home and environment. Other paths come back as they are.
func Unshim(ctx context.Context, path string, dirs []string) string {
	command, target := filepath.Base(path), Real(path)
	var manager string
	switch parent := filepath.Dir(filepath.Dir(path)); {
	case command == "rustup", command == "mise":
	case filepath.Base(target) == "mise":
		manager = target
	case filepath.Base(target) == "volta-shim":
		manager = filepath.Join(filepath.Dir(target), "volta")
	case sameFile(path, filepath.Join(filepath.Dir(path), "rustup")):
		manager = filepath.Join(filepath.Dir(path), "rustup")
	case filepath.Base(filepath.Dir(path)) == "shims":
		search := append([]string{filepath.Join(parent, "bin")}, dirs...)
		var ok bool
		if manager, ok = Find(strings.TrimPrefix(filepath.Base(parent), "."), search); !ok {
			manager, _ = Find("asdf", search) // its data folder can have any name
		}
	}
	if manager != "" {
		if answer, err := Ask(ctx, nil, manager, "which", command); err == nil && filepath.IsAbs(answer) && IsExecutable(answer) {
			return answer
		}
	}
	return path
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Files returns what a program reads in order to run: itself, and the library
// folders of the prefix that it is installed in.
func Files(path, home string) []string {
	target := Real(path)
	files := []string{target}
	if top, _, ok := strings.Cut(target, "/node_modules/"); ok {
		return append(files, top+"/node_modules")
	}
	for _, bin := range []string{filepath.Dir(target), Real(filepath.Dir(path))} {
		prefix := filepath.Dir(bin)
		if filepath.Base(bin) != "bin" || prefix == Real(home) {
			continue
		}
		parts := []string{"lib", "lib64", "libexec", "include", "pyvenv.cfg", "ssl/openssl.cnf"}
		if filepath.Base(prefix) != ".local" { // whose share folder holds the user's data
			parts = append(parts, "share")
		}
		for _, part := range parts {
			files = append(files, filepath.Join(prefix, part))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Interpreter returns the program that a script's first line names: a path, or
// the command that it asks env for. It is "" for any other file.
func Interpreter(path string) string { return Shebang(FirstLine(path)) }

// FirstLine returns the start of a file, up to its first line end; "" if it cannot be read.
func FirstLine(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	line, _ := bufio.NewReader(io.LimitReader(f, 512)).ReadString('\n')
	return line
}

// Shebang is Interpreter for a script's text.
func Shebang(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	line, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return ""
	}
	for _, word := range strings.Fields(line) {
		if filepath.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}
