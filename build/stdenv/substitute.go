package stdenv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"clawd/build/system"
)

// substituteAll is the option that replaces @name@ for every variable in lower case.
const substituteAll = "--subst-all"

func (c call) substituteInPlace(args []string) error {
	files := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--") })
	if files <= 0 {
		return errors.New("needs files, and then what to replace")
	}
	for _, file := range args[:files] {
		if err := c.substitute(append([]string{file, file}, args[files:]...)); err != nil {
			return err
		}
	}
	return nil
}

func (c call) substitute(args []string) error {
	if len(args) < 2 {
		return errors.New("needs an input and an output file")
	}
	data, err := os.ReadFile(c.abs(args[0]))
	if err != nil {
		return err
	}
	text := string(data)
	for rest := args[2:]; len(rest) > 0; {
		option, n := rest[0], 2
		switch option {
		case substituteAll:
			n = 0
		case "--subst-var":
			n = 1
		}
		if len(rest) <= n {
			return fmt.Errorf("%s needs %d values", option, n)
		}
		if text, err = c.replace(text, option, rest[1:n+1]); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		rest = rest[n+1:]
	}
	mode := os.FileMode(0o644)
	if info, err := os.Stat(c.abs(args[1])); err == nil {
		mode |= info.Mode().Perm()
	}
	return writeFile(c.abs(args[1]), []byte(text), mode)
}

func (c call) replace(text, option string, values []string) (string, error) {
	switch option {
	case "--replace", "--replace-fail", "--replace-warn", "--replace-quiet":
		if values[0] != "" && strings.Contains(text, values[0]) {
			return strings.ReplaceAll(text, values[0], values[1]), nil
		}
		if option == "--replace-fail" {
			return "", fmt.Errorf("nothing matches %q", values[0])
		}
		if option != "--replace-quiet" {
			fmt.Fprintf(c.Stderr, "substitute: nothing matches %q\n", values[0])
		}
		return text, nil
	case "--subst-var":
		if !c.Env.Get(values[0]).IsSet() {
			return "", fmt.Errorf("the variable %s is not set", values[0])
		}
		return strings.ReplaceAll(text, "@"+values[0]+"@", c.get(values[0])), nil
	case "--subst-var-by":
		return strings.ReplaceAll(text, "@"+values[0]+"@", values[1]), nil
	case substituteAll:
		var pairs []string
		for name, value := range c.exported() {
			if 'a' <= name[0] && name[0] <= 'z' {
				pairs = append(pairs, "@"+name+"@", value)
			}
		}
		return strings.NewReplacer(pairs...).Replace(text), nil
	}
	return "", fmt.Errorf("unknown option %s", option)
}

func (c call) exported() map[string]string {
	vars := map[string]string{}
	for name := range c.Env.Each {
		if v := c.Env.Get(name); v.Exported && v.IsSet() && v.Kind == expand.String {
			vars[name] = v.Str
		}
	}
	return vars
}

// patchShebangs sends scripts through env if they name an interpreter by a path that this machine lacks.
func (c call) patchShebangs(args []string) error {
	for _, root := range args {
		if strings.HasPrefix(root, "--") {
			continue
		}
		err := filepath.WalkDir(c.abs(root), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			info, err := entry.Info()
			if err != nil || info.Mode()&0o100 == 0 {
				return err
			}
			if interpreter := system.Interpreter(path); !filepath.IsAbs(interpreter) || exists(interpreter) {
				return nil
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			line, body, _ := bytes.Cut(data, []byte("\n"))
			words := strings.Fields(string(line[2:]))
			words[0] = filepath.Base(words[0])
			return writeFile(path, append([]byte(EnvShebang(words)+"\n"), body...), info.Mode().Perm())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// EnvShebang returns a script's first line that runs the words through env.
func EnvShebang(words []string) string {
	if len(words) > 1 {
		return "#!/usr/bin/env -S " + strings.Join(words, " ")
	}
	return "#!/usr/bin/env " + words[0]
}

// copyFile reads to the end, so from may be a pipe, as in <(tool completion bash).
func copyFile(from, to string, mode os.FileMode) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	return writeFile(to, data, mode)
}
