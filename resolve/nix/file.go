package nix

import (
	"slices"
	"strings"
	"sync"

	"clawd/schema"
)

// File is parsed source, with its variables resolved.
type File struct {
	path   string
	src    string
	root   node
	tokens int
	lines  func() []int // the offset at which each starts
}

// Parse parses src. Relative paths in it start at the folder of file.
func Parse(src, file string) (*File, error) { return parse(src, file, nil) }

// parse takes the names of a frame that encloses the file.
func parse(src, file string, scope []string) (_ *File, err error) {
	if len(src) > schema.MaxTextBytes {
		return nil, schema.Errorf("the Nix file is larger than the limit of %d MiB", schema.MaxTextBytes>>20).
			At(schema.Pos{File: file}).Fixf("Make the file smaller.")
	}
	defer catch(&err)
	f := &File{path: file, src: string(schema.Text([]byte(src)))}
	f.lines = sync.OnceValue(f.findLines)
	p := parser{lexer: lexer{file: f, src: f.src}}
	p.next()
	f.root = p.expr()
	p.expect(tokEnd)
	f.tokens = p.tokens
	b := binder{visible: map[string]*binding{}}
	b.within(scope, func() { b.bind(f.root) })
	return f, nil
}

func (f *File) findLines() []int {
	starts, offset := []int{0}, 0
	for line := range strings.Lines(f.src) {
		if offset += len(line); offset < len(f.src) {
			starts = append(starts, offset)
		}
	}
	return starts
}

// place is an offset in a file. Nodes embed it.
type place struct {
	file   *File
	offset int
}

func (p *place) where() *place { return p }

// lineColumn counts both from 1.
func (p *place) lineColumn() (line, column int) {
	starts := p.file.lines()
	line, _ = slices.BinarySearch(starts, p.offset+1)
	return line, p.offset - starts[line-1] + 1
}

func (p *place) pos() schema.Pos {
	const longest = 200
	line, column := p.lineColumn()
	rest := p.file.src[p.offset-column+1:]
	text, _, _ := strings.Cut(rest[:min(len(rest), 4*longest)], "\n")
	return schema.Pos{File: p.file.path, Line: line, Text: shorten(text, longest)}
}

// reject ends parsing.
func (p *place) reject(format string, args ...any) {
	panic(failure{schema.Errorf(format, args...).At(p.pos())})
}

// nesting bounds the recursion over source text.
type nesting int

func (n *nesting) enter(at *place) {
	if *n++; *n > maxNesting {
		err := limitError("the Nix code is nested more than %d levels deep", maxNesting)
		panic(failure{err.At(at.pos()).Fixf("Split the expression into several.")})
	}
}

func (n *nesting) leave() { *n-- }
