package nix

import (
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
)

// regexMode says where a pattern may match.
type regexMode uint8

const (
	whole    regexMode = iota
	anywhere           // in a text from its start
	inRest             // in what follows an earlier match, where ^ does not hold
)

type regexKey struct {
	pattern string
	mode    regexMode
}

type regex struct {
	*regexp.Regexp
	cost int // steps for each byte of text, at worst
}

func (t table) regexes() {
	t.def("match", 2, func(e *Evaluator, args []Value) Value {
		re, text := e.regex(e.str(args[0]), whole), e.str(args[1])
		if found := re.find(e, text); found != nil {
			return e.captures(text, found)
		}
		return nil
	})
	t.def("split", 2, func(e *Evaluator, args []Value) Value {
		pattern, text := e.str(args[0]), e.str(args[1])
		var items []Value
		done := 0
		for from, mode := 0, anywhere; from <= len(text); mode = inRest {
			found := e.regex(pattern, mode).find(e, text[from:])
			if found == nil {
				break
			}
			e.alloc(2 * entrySize)
			items = append(items, text[done:from+found[0]], e.captures(text[from:], found))
			done = from + found[1]
			if from = done; found[0] == found[1] {
				from++
			}
		}
		return &List{append(items, text[done:])}
	})
}

func (e *Evaluator) captures(text string, found []int) *List {
	e.allocEach(len(found), valueSize)
	items := e.values(len(found)/2 - 1)
	for i := range items {
		if start, end := found[2*i+2], found[2*i+3]; start >= 0 {
			items[i] = text[start:end]
		}
	}
	return &List{items}
}

func (re *regex) find(e *Evaluator, text string) []int {
	e.work(4 * re.cost)
	return re.FindReaderSubmatchIndex(&byteRunes{e, text, re.cost})
}

// byteRunes gives each byte as a rune, because Nix matches bytes, and counts the steps.
type byteRunes struct {
	e    *Evaluator
	text string
	cost int
}

func (r *byteRunes) ReadRune() (c rune, size int, err error) {
	if r.text == "" {
		return 0, 0, io.EOF
	}
	r.e.work(r.cost)
	c, r.text = rune(r.text[0]), r.text[1:]
	return c, 1, nil
}

// regex compiles a POSIX extended regular expression, in which a newline is an ordinary character.
func (e *Evaluator) regex(pattern string, mode regexMode) *regex {
	e.scan(pattern)
	key := regexKey{pattern, mode}
	if re := e.regexes[key]; re != nil {
		return re
	}
	const instructionSize = 512 // with what compiling and matching allocate for it
	e.allocEach(len(pattern)+8, instructionSize)
	tree, err := syntax.Parse(goSyntax(pattern), syntax.OneLine|syntax.DotNL|syntax.ClassNL)
	if err != nil {
		e.failf("invalid regular expression %s", quote(pattern))
	}
	size, groups := regexSize(tree), tree.MaxCap()
	e.allocEach(size, instructionSize+2*valueSize*groups)
	if mode == inRest {
		dropStartAnchors(tree)
	}
	source := tree.String()
	if mode == whole {
		source = `\A(?:` + source + `)\z`
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		e.failf("invalid regular expression %s", quote(pattern))
	}
	compiled.Longest()
	e.regexes[key] = &regex{compiled, 1 + size*(1+groups/16)/4}
	return e.regexes[key]
}

// goSyntax makes each byte a rune, and escapes the backslashes in brackets, where
// POSIX takes them literally.
func goSyntax(pattern string) string {
	var out strings.Builder
	first := -1 // inside brackets: the offset of the first member, which may be a ]
	escaped, inClass := false, false
	for i, c := range []byte(pattern) {
		rest := pattern[i:]
		switch {
		case escaped:
			escaped = false
		case first < 0:
			escaped = c == '\\'
			if strings.HasPrefix(rest, "[^") {
				first = i + 2
			} else if c == '[' {
				first = i + 1
			}
		case c == '\\':
			out.WriteByte(c)
		case strings.HasPrefix(rest, "[:"):
			inClass = true
		case c == ']' && inClass:
			inClass = false
		case c == ']' && i > first:
			first = -1
		}
		out.WriteRune(rune(c))
	}
	return out.String()
}

// regexSize is about the number of instructions that tree compiles to.
func regexSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += regexSize(sub)
	}
	return size * max(1, tree.Min, tree.Max)
}

func dropStartAnchors(tree *syntax.Regexp) {
	if tree.Op == syntax.OpBeginText {
		tree.Op = syntax.OpNoMatch
	}
	for _, sub := range tree.Sub {
		dropStartAnchors(sub)
	}
}
