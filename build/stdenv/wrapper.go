package stdenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clawd/schema"
)

// wrapProgram moves a program aside and puts a wrapper in its place.
func (c call) wrapProgram(args []string) error {
	if len(args) == 0 {
		return errors.New("needs a program")
	}
	program := c.abs(args[0])
	hidden := filepath.Join(filepath.Dir(program), "."+filepath.Base(program)+"-wrapped")
	for exists(hidden) {
		hidden += "_"
	}
	if err := checkExecutable(program); err != nil {
		return err
	}
	if err := os.Rename(program, hidden); err != nil {
		return err
	}
	return c.makeWrapper(append([]string{hidden, program, "--inherit-argv0"}, args[1:]...))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func checkExecutable(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode()&0o111 == 0 {
		return fmt.Errorf("cannot wrap %s, which is not an executable file", path)
	}
	return nil
}

func (c call) makeWrapper(args []string) error {
	if len(args) < 2 {
		return errors.New("needs a program and the wrapper's path")
	}
	program, path := c.abs(args[0]), c.abs(args[1])
	if err := checkExecutable(program); err != nil {
		return err
	}
	var w wrapper
	for rest := args[2:]; len(rest) > 0; {
		n, known := wrapperArity(rest[0])
		if !known {
			return fmt.Errorf("unknown option %s", rest[0])
		}
		if len(rest) <= n {
			return fmt.Errorf("%s needs %d values", rest[0], n)
		}
		if err := w.add(rest[0], rest[1:n+1]); err != nil {
			return err
		}
		rest = rest[n+1:]
	}
	return writeFile(path, []byte(w.script(program)), 0o755)
}

func wrapperArity(option string) (n int, known bool) {
	switch option {
	case "--inherit-argv0", "--resolve-argv0":
		return 0, true
	case "--argv0", "--unset", "--chdir", "--run", "--add-flags", "--append-flags", "--add-flag", "--append-flag":
		return 1, true
	case "--set", "--set-default":
		return 2, true
	case "--prefix", "--suffix", "--prefix-each", "--suffix-each":
		return 3, true
	}
	return 0, false
}

type wrapper struct {
	lines, before, after []string
	argv0                string
	needsBash            bool
}

func (w *wrapper) add(option string, values []string) error {
	quote := schema.ShellQuote
	line := func(format string, args ...any) { w.lines = append(w.lines, fmt.Sprintf(format, args...)) }
	if (len(values) > 1 || option == "--unset") && !syntax.ValidName(values[0]) {
		return fmt.Errorf("%s: %q is not a variable's name", option, values[0])
	}
	switch option {
	case "--inherit-argv0", "--resolve-argv0":
		w.argv0, w.needsBash = `"$0"`, true
	case "--argv0":
		w.argv0, w.needsBash = quote(values[0]), true
	case "--run":
		w.lines, w.needsBash = append(w.lines, values[0]), true
	case "--unset":
		line("unset %s", values[0])
	case "--chdir":
		line("cd %s", quote(values[0]))
	case "--add-flags": // shell text, as in nixpkgs
		w.before = append(w.before, values[0])
	case "--append-flags":
		w.after = append(w.after, values[0])
	case "--add-flag":
		w.before = append(w.before, quote(values[0]))
	case "--append-flag":
		w.after = append(w.after, quote(values[0]))
	case "--set":
		line("export %s=%s", values[0], quote(values[1]))
	case "--set-default":
		line(`[ -n "${%[1]s+set}" ] || export %[1]s=%[2]s`, values[0], quote(values[1]))
	default:
		parts := values[2:]
		if strings.HasSuffix(option, "-each") {
			parts = strings.Fields(values[2])
		}
		format := `[ -z "${%[1]s-}" ] || %[1]s=%[2]s"$%[1]s"; export %[1]s=%[3]s"${%[1]s-}"`
		if strings.HasPrefix(option, "--suffix") {
			format = `[ -z "${%[1]s-}" ] || %[1]s="$%[1]s"%[2]s; export %[1]s="${%[1]s-}"%[3]s`
		}
		for _, part := range parts {
			if part != "" { // an empty element of PATH would mean the current folder
				line(format, values[0], quote(values[1]), quote(part))
			}
		}
	}
	return nil
}

func (w *wrapper) script(program string) string {
	shell, command := "#!/bin/sh -e", []string{"exec"}
	if w.needsBash && exists("/bin/bash") {
		shell = "#!/bin/bash -e"
		if w.argv0 != "" {
			command = append(command, "-a", w.argv0)
		}
	}
	command = append(append(command, schema.ShellQuote(program)), w.before...)
	command = append(append(command, `"$@"`), w.after...)
	return strings.Join(append(append([]string{shell}, w.lines...), strings.Join(command, " ")), "\n") + "\n"
}

// writeFile replaces a file, which may be read-only or a link into another package.
func writeFile(path string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	_ = os.Remove(path)
	return os.WriteFile(path, data, mode)
}
