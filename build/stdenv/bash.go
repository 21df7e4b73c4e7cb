package stdenv

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"clawd/build/system"
	"clawd/schema"
)

// maxFrames allows about a thousand nested calls.
const maxFrames = 10_000

// asBash turns a call of one of bash's builtins into one that means the same to the interpreter.
func asBash(ctx context.Context, args []string) ([]string, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return nil, errors.New("the script's functions call each other without end")
	}
	c := call{HandlerContext: interp.HandlerCtx(ctx)}
	name, rest := args[0], slices.Clone(args[1:])
	switch name {
	case "eval":
		script, err := translate(strings.Join(rest, " "))
		return []string{name, script}, err
	case "source", ".":
		return c.source(rest)
	case "read":
		return c.read(rest)
	case "umask", "ulimit": // the store sets every mode anyway
		return []string{":"}, nil
	case "kill":
		return append([]string{"env"}, args...), nil
	case "printf":
		if len(rest) > 2 && rest[0] == "-v" {
			return append([]string{"_printfTo"}, rest[1:]...), nil
		}
		return append([]string{"env"}, args...), nil
	case "echo":
		rest = splitEchoOptions(rest)
	case "cd":
		if len(rest) == 2 && slices.Contains([]string{"--", "-L", "-P"}, rest[0]) {
			if rest = rest[1:]; args[1] == "-P" {
				rest[0] = system.Real(c.abs(rest[0]))
			}
		}
	case "set":
		return withoutErrtrace(rest), nil
	case "trap": // a build is ended by SIGKILL alone
		if len(rest) > 1 {
			events := slices.DeleteFunc(rest[1:], func(event string) bool { return event != "EXIT" && event != "ERR" && event != "0" })
			if rest = rest[:1+len(events)]; len(events) == 0 {
				return []string{":"}, nil
			}
			if i := slices.Index(events, "0"); i >= 0 {
				events[i] = "EXIT"
			}
		}
	}
	return append([]string{name}, rest...), nil
}

// source has the interpreter read a translated copy of the file.
func (c call) source(args []string) ([]string, error) {
	if len(args) > 0 {
		if text, err := os.ReadFile(c.abs(args[0])); err == nil { // or the interpreter says what is wrong
			script, err := translate(string(text))
			if err != nil {
				return nil, err
			}
			f, err := os.CreateTemp(c.get("TMPDIR"), "source-")
			if err != nil {
				return nil, err
			}
			if _, err := f.WriteString(script); errors.Join(err, f.Close()) != nil {
				return nil, errors.New("cannot write to $TMPDIR")
			}
			args[0] = f.Name()
		}
	}
	return append([]string{"source"}, args...), nil
}

// read supplies -d, and refuses the other options that the interpreter lacks: a
// loop would take their failure for the end of its input.
func (c call) read(args []string) ([]string, error) {
	options, names, _ := getopt(args, "dpnNtui", "", nil)
	given := map[byte]bool{}
	var delimiter byte
	for _, o := range options {
		if given[o.letter] = true; !strings.ContainsRune("adprs", rune(o.letter)) {
			return nil, errUnsupported("read -" + string(o.letter))
		} else if o.letter == 'd' && o.value != "" {
			delimiter = o.value[0]
		}
	}
	if !given['d'] || slices.ContainsFunc(names, func(name string) bool { return !syntax.ValidName(name) }) {
		return append([]string{"read"}, args...), nil
	}
	text, complete := readUntil(c.Stdin, delimiter)
	var script strings.Builder
	switch config := (&expand.Config{Env: c.Env}); {
	case len(names) == 0:
		script.WriteString("REPLY=" + schema.ShellQuote(text))
	case given['a']:
		script.WriteString(names[0] + "=" + quoteList(expand.ReadFields(config, text, -1, given['r'])))
	default:
		fields := append(expand.ReadFields(config, text, len(names), given['r']), make([]string, len(names))...)
		for i, name := range names {
			script.WriteString(" " + name + "=" + schema.ShellQuote(fields[i]))
		}
	}
	if !complete {
		script.WriteString("; false")
	}
	return []string{"eval", script.String()}, nil
}

// readUntil takes no byte past the delimiter, as the next command reads on from there.
func readUntil(r io.Reader, delimiter byte) (text string, complete bool) {
	var data []byte
	for b := make([]byte, 1); r != nil; data = append(data, b[0]) {
		if _, err := io.ReadFull(r, b); err != nil || b[0] == delimiter {
			return string(data), err == nil
		}
	}
	return "", false
}

func quoteList(values []string) string {
	list := "("
	for _, value := range values {
		list += " " + schema.ShellQuote(value)
	}
	return list + ")"
}

// splitEchoOptions turns -ne into -n -e.
func splitEchoOptions(args []string) (split []string) {
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		for _, letter := range args[0][1:] {
			split = append(split, "-"+string(letter))
		}
	}
	return append(split, args...)
}

// withoutErrtrace returns a call of set less -E, which only says where an ERR trap holds.
func withoutErrtrace(args []string) []string {
	kept := []string{"set"}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" || strings.IndexAny(arg, "-+") != 0 {
			return append(kept, args[i:]...)
		}
		var value []string
		if strings.HasSuffix(arg, "o") && i+1 < len(args) {
			if i++; args[i] == "errtrace" {
				arg = strings.TrimSuffix(arg, "o")
			} else {
				value = args[i : i+1]
			}
		}
		if arg = strings.ReplaceAll(arg, "E", ""); len(arg) > 1 {
			kept = append(append(kept, arg), value...)
		}
	}
	if len(kept) == 1 && len(args) > 0 {
		return []string{":"}
	}
	return kept
}

// readDir takes a folder that the sandbox hides for an empty one. The interpreter
// lists every folder on the way to a pattern, and would find nothing in $out/*.
func readDir(_ context.Context, path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return entries, err
}

// open gives /dev/stdout and /dev/stderr the meaning that they have in a
// subshell or under a redirection, which share this process.
func open(ctx context.Context, path string, flag int, mode os.FileMode) (io.ReadWriteCloser, error) {
	c := interp.HandlerCtx(ctx)
	switch path {
	case "/dev/stdout":
		return stream{io.NopCloser(strings.NewReader("")), c.Stdout}, nil
	case "/dev/stderr":
		return stream{io.NopCloser(strings.NewReader("")), c.Stderr}, nil
	}
	return interp.DefaultOpenHandler()(ctx, path, flag, mode)
}

type stream struct {
	io.ReadCloser
	io.Writer
}
