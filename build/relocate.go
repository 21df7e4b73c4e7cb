package build

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/schema"
)

// Recipes are written for /nix/store, and leave paths unquoted. Where the real
// store's path has spaces or quotes they run under a plain alias for it, and
// the results are relocated.

// relocate replaces the folder from by to in a file, as each place in it requires.
func relocate(data []byte, name, from, to string) ([]byte, error) {
	if !bytes.Contains(data, []byte(from)) {
		return data, nil
	}
	if bytes.IndexByte(data, 0) >= 0 {
		// A program's offsets must not move. The alias is made long enough, and extra slashes fill the rest.
		if len(to) > len(from) {
			return nil, schema.Errorf("%s holds a path in the store, whose own path is too long for that", name).
				Fixf("Set CLAWD_HOME to a shorter path, or one without spaces and quotes.")
		}
		return bytes.ReplaceAll(data, []byte(from), []byte(strings.Repeat("/", len(from)-len(to))+to)), nil
	}
	text := string(data)
	if plainPath(to) {
		return []byte(strings.ReplaceAll(text, from, to)), nil
	}
	var head string
	if line, body, _ := strings.Cut(text, "\n"); strings.HasPrefix(line, "#!") && strings.Contains(line, from) {
		// The kernel splits this line at the first space, and env -S does not.
		words := strings.Fields(strings.ReplaceAll(line[2:], from, "\x00"))
		quoted := "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(to) + "'"
		head, text = strings.ReplaceAll(stdenv.EnvShebang(append([]string{"--"}, words...)), "\x00", quoted)+"\n", body
	}
	quoting := stringQuoting(text)
	if isShell(string(data), name) {
		if file, err := syntax.NewParser().Parse(strings.NewReader(text), name); err == nil {
			quoting = shellQuoting(file, len(text))
		}
	}
	out, at := []byte(head), 0
	for i, part := range strings.Split(text, from) {
		if i > 0 {
			out, at = append(out, quoting(at).apply(to)...), at+len(from)
		}
		out, at = append(out, part...), at+len(part)
	}
	return out, nil
}

// isShell goes by the first line, or by the extension of a file that has none.
func isShell(text, name string) bool {
	if interpreter := system.Shebang(text); interpreter != "" {
		return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(interpreter))
	}
	return slices.Contains([]string{".sh", ".bash", ".zsh"}, path.Ext(name))
}

// quotes is the kind of place in which a path stands.
type quotes byte

const (
	verbatim quotes = iota
	shellWord
	shellSingle
	shellDouble
	shellHeredoc
	stringSingle
	stringDouble
	stringBack
)

func (q quotes) apply(s string) string {
	escape := func(special string) string {
		var pairs []string
		for _, r := range `\` + special {
			pairs = append(pairs, string(r), `\`+string(r))
		}
		return strings.NewReplacer(pairs...).Replace(s)
	}
	switch q {
	case shellWord:
		return schema.ShellQuote(s)
	case shellSingle:
		return strings.ReplaceAll(s, "'", `'\''`)
	case shellDouble:
		return escape("\"$`")
	case shellHeredoc, stringBack:
		return escape("$`")
	case stringSingle:
		return escape("'")
	case stringDouble:
		return escape(`"`)
	}
	return s
}

// shellQuoting tells the kind of place at each offset of a script. Inner nodes overwrite the outer ones.
func shellQuoting(file *syntax.File, size int) func(offset int) quotes {
	kinds := make([]quotes, size+1)
	mark := func(node syntax.Node, q quotes) {
		for i := node.Pos().Offset(); i < min(node.End().Offset(), uint(size)); i++ {
			kinds[i] = q
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			mark(node, shellWord)
		case *syntax.SglQuoted:
			if node.Dollar {
				mark(node, stringSingle)
			} else {
				mark(node, shellSingle)
			}
		case *syntax.DblQuoted:
			mark(node, shellDouble)
		case *syntax.Redirect:
			if delimiter := node.Word.Lit(); node.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
				mark(node.Hdoc, verbatim)
			} else if node.Hdoc != nil {
				mark(node.Hdoc, shellHeredoc)
			}
		}
		return true
	})
	return func(offset int) quotes { return kinds[offset] }
}

// stringQuoting serves JavaScript, Python, JSON and the like, by the quote that
// is open on the path's line. It must be asked about rising offsets.
func stringQuoting(text string) func(offset int) quotes {
	open, at := verbatim, 0
	return func(offset int) quotes {
		for ; at < offset; at++ {
			switch i := strings.IndexByte("'\"`", text[at]); {
			case text[at] == '\n':
				open = verbatim
			case text[at] == '\\':
				at++
			case i >= 0 && open == verbatim:
				open = stringSingle + quotes(i)
			case i >= 0 && open == stringSingle+quotes(i):
				open = verbatim
			}
		}
		return open
	}
}
