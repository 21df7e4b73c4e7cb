package stdenv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clawd/generations/tree"
	"clawd/resolve/archive"
)

// unpackFile puts a folder (as "source"), an archive's content or a bare file in the current folder.
func (c call) unpackFile(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("needs one file")
	}
	path, err := filepath.EvalSymlinks(c.abs(args[0]))
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	w, name := tree.NewScratchWriter(c.Dir), filepath.Base(path)
	switch {
	case info.IsDir():
		if c.get("srcs") == "" {
			name = "source"
		}
		_, err = w.Copy(name, path, ".", tree.CopyOptions{})
	case archive.Is(path):
		err = archive.Unpack(ctx, path, w, archive.Options{})
	default:
		err = copyFile(path, c.abs(name), info.Mode().Perm()|0o200)
	}
	return err
}

func (c call) installShellCompletion(args []string) error {
	var shell, name, command string
	for i := 0; i < len(args); i++ {
		option, value, hasValue := strings.Cut(args[i], "=")
		switch option {
		case "--bash", "--zsh", "--fish", "--nushell":
			shell = option[2:]
		case "--name", "--cmd":
			if !hasValue && i+1 < len(args) {
				i++
				value = args[i]
			}
			if option == "--name" {
				name = value
			} else {
				command = value
			}
		case "--":
		default:
			base := filepath.Base(args[i])
			kind := cmp.Or(shell, strings.TrimPrefix(filepath.Ext(base), "."))
			if shell == "" && strings.HasPrefix(base, "_") {
				kind = "zsh"
			}
			path, err := completionPath(kind, name, cmp.Or(command, strings.TrimSuffix(strings.TrimPrefix(base, "_"), "."+kind)))
			if err != nil {
				return fmt.Errorf("%s: %w", args[i], err)
			}
			if err := copyFile(c.abs(args[i]), filepath.Join(c.get("out"), "share", path), 0o644); err != nil {
				return err
			}
			name = ""
		}
	}
	return nil
}

func completionPath(shell, name, command string) (string, error) {
	switch shell {
	case "bash":
		return "bash-completion/completions/" + cmp.Or(name, command+".bash"), nil
	case "zsh":
		return "zsh/site-functions/" + cmp.Or(name, "_"+command), nil
	case "fish":
		return "fish/vendor_completions.d/" + cmp.Or(name, command+".fish"), nil
	case "nushell", "nu":
		return "nushell/vendor/autoload/" + cmp.Or(name, command+".nu"), nil
	}
	return "", errors.New("say which shell it is for with --bash, --zsh or --fish")
}

func (c call) installManPage(args []string) error {
	var name string
	for i := 0; i < len(args); i++ {
		if args[i] == "--name" && i+1 < len(args) {
			i++
			name = args[i]
			continue
		}
		base := cmp.Or(name, filepath.Base(args[i]))
		section := strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(base, ".gz")), ".")
		if section == "" {
			return fmt.Errorf("%s has no section in its name, such as .1", args[i])
		}
		if err := copyFile(c.abs(args[i]), filepath.Join(c.get("out"), "share/man/man"+section, base), 0o644); err != nil {
			return err
		}
		name = ""
	}
	return nil
}

func (c call) installBin(args []string) error {
	for _, file := range args {
		if err := copyFile(c.abs(file), filepath.Join(c.get("out"), "bin", filepath.Base(file)), 0o755); err != nil {
			return err
		}
	}
	return nil
}
