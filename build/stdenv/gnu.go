package stdenv

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"
)

// Recipes are written for GNU's install and sed. Their arguments are put in a
// form that BSD's versions read in the same way.

// option is a short option and its value, if it takes one.
type option struct {
	letter byte
	value  string
}

// getopt reads arguments as GNU's tools do: options may be bundled and may
// follow operands. Letters in valued take a value, and those in optional take
// one that is attached. long maps long options to letters. It fails on any other.
func getopt(args []string, valued, optional string, long map[string]byte) (options []option, operands []string, ok bool) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return options, append(operands, args[i+1:]...), true
		}
		if len(arg) < 2 || arg[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		letters := arg[1:]
		if arg[1] == '-' {
			name, value, _ := strings.Cut(arg[2:], "=")
			if long[name] == 0 {
				return nil, nil, false
			}
			letters = string(long[name]) + value
		}
		for letters != "" {
			o := option{letter: letters[0]}
			letters = letters[1:]
			if strings.IndexByte(valued+optional, o.letter) >= 0 {
				o.value, letters = letters, ""
			}
			if o.value == "" && strings.IndexByte(valued, o.letter) >= 0 {
				if i++; i == len(args) {
					return nil, nil, false
				}
				o.value = args[i]
			}
			options = append(options, o)
		}
	}
	return options, operands, true
}

// install does the work of -D, -t and -T itself, and leaves the rest to the system's program.
func (c call) install(args []string) error {
	options, operands, ok := getopt(args, "mtog", "", map[string]byte{
		"mode": 'm', "target-directory": 't', "directory": 'd', "verbose": 'v', "no-target-directory": 'T', "strip": 's'})
	if !ok {
		return c.exec(append([]string{"install"}, args...)...)
	}
	command, parents, folder := []string{"install"}, false, ""
	for _, o := range options {
		switch o.letter {
		case 'D':
			parents = true
		case 't':
			folder = o.value
		case 'T':
		case 'm', 'o', 'g':
			command = append(command, "-"+string(o.letter), o.value)
		default:
			command = append(command, "-"+string(o.letter))
		}
	}
	if len(operands) == 0 {
		return errors.New("needs a file")
	}
	parent := filepath.Dir(operands[len(operands)-1])
	if folder != "" {
		operands, parent = append(operands, folder+"/"), folder
	}
	if parents {
		if err := os.MkdirAll(c.abs(parent), 0o755); err != nil {
			return err
		}
	}
	return c.exec(slices.Concat(command, []string{"--"}, operands)...)
}

func (c call) sed(args []string) error {
	if path, _ := interp.LookPathDir(c.Dir, c.Env, "sed"); runtime.GOOS == "darwin" {
		if target, _ := filepath.EvalSymlinks(path); target == "/usr/bin/sed" {
			args = bsdSedArgs(args)
		}
	}
	return c.exec(append([]string{"sed"}, args...)...)
}

// bsdSedArgs puts the options first and gives -i the separate suffix that BSD's sed demands.
func bsdSedArgs(args []string) []string {
	options, operands, ok := getopt(args, "ef", "i", map[string]byte{
		"in-place": 'i', "expression": 'e', "file": 'f', "regexp-extended": 'E', "quiet": 'n', "silent": 'n'})
	if !ok {
		return args
	}
	var result []string
	for _, o := range options {
		switch o.letter {
		case 'i', 'e', 'f':
			result = append(result, "-"+string(o.letter), o.value)
		case 'r':
			result = append(result, "-E")
		default:
			result = append(result, "-"+string(o.letter))
		}
	}
	if len(operands) > 1 && operands[0] == "" { // already written for BSD: -i ''
		operands = operands[1:]
	}
	return append(result, operands...)
}
