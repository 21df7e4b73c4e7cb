package contract

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"clawd/schema"
)

// program is what the start of a ready-made command says about running it.
type program struct {
	executable, binary bool
	shebang            string // the first line, after #!
	// mangled is set for a script that the kernel cannot start as it was saved: with CRLF, or a byte order mark.
	mangled  bool
	usesNode bool
}

func (f *files) readProgram(real string) (program, error) {
	file, err := os.Open(f.onDisk(real))
	if err != nil {
		return program{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return program{}, err
	}
	head := make([]byte, min(info.Size(), 4096))
	if _, err := io.ReadFull(file, head); err != nil {
		return program{}, err
	}
	p := program{executable: info.Mode()&0o100 != 0, binary: bytes.IndexByte(head, 0) >= 0}
	if p.binary {
		return p, nil
	}
	text := schema.Text(head)
	line, _, _ := bytes.Cut(text, []byte("\n"))
	if shebang, ok := bytes.CutPrefix(line, []byte("#!")); ok {
		p.shebang = strings.TrimSpace(string(shebang))
	}
	p.mangled = !bytes.HasPrefix(head, text[:min(len(text), len(line)+1)])
	p.usesNode = isJavaScript(real) || slices.ContainsFunc(bytes.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n/\"'(", r) }),
		func(word []byte) bool { return string(word) == "node" || string(word) == "node_modules" })
	return p, nil
}

func isJavaScript(file string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs"}, path.Ext(file))
}

// impliedShebang returns the interpreter line for a script that has none, or "".
func impliedShebang(file string) string {
	switch {
	case isJavaScript(file):
		return "/usr/bin/env node"
	case path.Ext(file) == ".py":
		return "/usr/bin/env python3"
	case path.Ext(file) == ".sh":
		return "/bin/sh"
	}
	return ""
}

// interpreter returns the command that a shebang looks for on PATH, unless every system has it.
func interpreter(shebang string) string {
	words := strings.Fields(shebang)
	if len(words) == 0 || path.Base(words[0]) != "env" {
		return ""
	}
	for _, word := range words[1:] {
		if word == "sh" || word == "bash" {
			break
		}
		if schema.CheckName("", word) == nil && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// addReadyMade adds a command whose file is in the source. It runs where it
// lies, unless it needs a repair or npm dependencies beside it.
func (r *reader) addReadyMade(name, rel string) error {
	real, err := r.file(rel)
	if err != nil {
		return err
	}
	p, err := r.readProgram(real)
	if err != nil {
		return err
	}
	added := ""
	if !p.binary && p.shebang == "" {
		if added = impliedShebang(real); added == "" {
			return schema.Errorf("%s is neither a binary nor a script with a #! line", rel).Fixf("Start it with a line such as #!/bin/sh.")
		}
		p.shebang = added
	}
	if needed := interpreter(p.shebang); needed != "" && !slices.Contains(r.c.Needs.Commands, needed) {
		r.c.Needs.Commands = append(r.c.Needs.Commands, needed)
	}
	file := r.path(real)
	if p.usesNode {
		if file, err = r.withModules(real); err != nil {
			return err
		}
	}
	if r.c.Bin[name] = file; !p.executable || p.mangled || added != "" {
		r.c.Bin[name] = r.repair(file, real, p.mangled, added)
	}
	return nil
}

// repair returns a runnable copy of a file, among copies of the files around it.
func (r *reader) repair(file schema.Path, real string, mangled bool, shebang string) schema.Path {
	src, rel := r.as, real
	if id, inner, installed := file.Out(); installed {
		src, rel = schema.OutPath(id), inner
	} else if inner, ok := below(r.dir, real); ok {
		src, rel = r.path(r.dir), inner
	}
	script := "file=" + schema.ShellQuote("./"+rel) + "\n"
	if mangled || shebang != "" {
		if shebang != "" {
			shebang = "#!" + shebang + `\n`
		}
		script += fmt.Sprintf(`{ printf '%s'; LC_ALL=C sed -e "1s/^$(printf '\357\273\277')//" -e "s/$(printf '\r')\$//" "$file"; } > "$file.clawd"`, shebang) +
			"\n" + `mv -f "$file.clawd" "$file"` + "\n"
	}
	return r.addCopy(&schema.Phases{Src: src, Env: map[string]string{}}, script+`chmod +x "$file"`).Join(rel)
}
