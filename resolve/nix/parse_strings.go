package nix

import (
	"math"
	"path"
	"strings"
)

// piece is a part of a string or path as it was written.
type piece struct {
	text    string
	escaped bool // it counts as content, never as indentation
	code    node // an interpolation
}

// splice parses the ${…} at i and returns the offset after it.
func (p *parser) splice(i int) (piece, int) {
	p.resume(i + len("${"))
	code := p.expr()
	p.require("}")
	return piece{code: code}, p.tok.end
}

func unescape(c string) string {
	switch c {
	case "n":
		return "\n"
	case "r":
		return "\r"
	case "t":
		return "\t"
	}
	return c
}

// plain returns the end of the text at i, which stops before one of stops or a ${.
// In $${ the dollars pair up, so it is text.
func (p *parser) plain(i int, stops ...string) int {
	for ; i < len(p.src); i++ {
		if p.src[i] == '$' {
			if p.at(i+1) == '{' {
				return i
			}
			if p.at(i+1) == '$' {
				i++
			}
		}
		for _, stop := range stops {
			if p.src[i] == stop[0] && p.has(i, stop) {
				return i
			}
		}
	}
	return i
}

func (p *parser) quoted() node {
	at, i := p.here(), p.tok.end
	pieces := make([]piece, 0, 4)
	for p.at(i) != '"' {
		var next piece
		switch {
		case i+1 >= len(p.src):
			p.rejectAt(at.offset, "this string is never closed")
		case p.src[i] == '\\':
			next.text, i = unescape(p.src[i+1:i+2]), i+2
		case p.has(i, "${"):
			next, i = p.splice(i)
		default:
			end := p.plain(i, `"`, `\`)
			next.text, i = p.src[i:end], end
		}
		p.count()
		pieces = append(pieces, next)
	}
	p.resume(i + 1)
	return join(at, pieces, false)
}

func (p *parser) indented() node {
	at, i := p.here(), p.tok.end
	if end := p.skip(i, func(c byte) bool { return c == ' ' }); p.at(end) == '\n' {
		i = end + 1
	}
	var pieces []piece
	for {
		next := piece{escaped: true}
		switch {
		case i == len(p.src):
			p.rejectAt(at.offset, "this string is never closed")
		case p.has(i, "'''"):
			next.text, i = "''", i+3
		case p.has(i, "''$"):
			next.text, i = "$", i+3
		case p.has(i, `''\`) && i+3 < len(p.src):
			next.text, i = unescape(p.src[i+3:i+4]), i+4
		case p.has(i, "''"):
			p.resume(i + 2)
			dedent(pieces, indentation(pieces))
			return join(at, pieces, false)
		case p.has(i, "${"):
			next, i = p.splice(i)
		default:
			end := p.plain(i, "''")
			next, i = piece{text: p.src[i:end]}, end
		}
		p.count()
		pieces = append(pieces, next)
	}
}

// indentation returns the fewest spaces that start a line with content.
func indentation(pieces []piece) int {
	least, spaces, atStart := math.MaxInt, 0, true
	content := func() {
		if atStart {
			least, atStart = min(least, spaces), false
		}
	}
	for _, piece := range pieces {
		if piece.escaped || piece.code != nil {
			content()
			continue
		}
		for _, c := range []byte(piece.text) {
			switch c {
			case ' ':
				spaces++
			case '\n':
				spaces, atStart = 0, true
			default:
				content()
			}
		}
	}
	return least
}

// dedent takes up to width spaces off each line, and empties a last line of spaces.
func dedent(pieces []piece, width int) {
	drop := width
	for i, piece := range pieces {
		if piece.code != nil {
			drop = 0
		}
		text := make([]byte, 0, len(piece.text))
		for _, c := range []byte(piece.text) {
			switch {
			case c == ' ' && drop > 0:
				drop--
				continue
			case c == '\n':
				drop = width
			default:
				drop = 0
			}
			text = append(text, c)
		}
		pieces[i].text = string(text)
	}
	if len(pieces) > 0 {
		last := &pieces[len(pieces)-1]
		if trimmed := strings.TrimRight(last.text, " "); strings.HasSuffix(trimmed, "\n") {
			last.text = trimmed
		}
	}
}

func (p *parser) path() node {
	at := p.here()
	i := p.skip(at.offset+1, isPathOrSlash)
	first := p.src[at.offset:i]
	pieces := []piece{{text: path.Clean(first)}}
	if first[0] != '/' {
		pieces[0].text = path.Join("/", path.Dir(p.file.path), first)
	}
	if strings.HasSuffix(first, "/") {
		pieces[0].text += "/"
	}
	for p.has(i, "${") {
		code, start := p.splice(i)
		i = p.skip(start, isPathOrSlash)
		pieces = append(pieces, code, piece{text: p.src[start:i]})
	}
	if p.src[i-1] == '/' {
		p.rejectAt(at.offset, "a path cannot end in a slash")
	}
	p.resume(i)
	if first[0] == '~' {
		return &impurePath{at, first}
	}
	return join(at, pieces, true)
}

func join(at place, pieces []piece, isPath bool) node {
	var parts []node
	texts := make([]string, 0, 4)
	for _, piece := range pieces {
		if piece.code == nil {
			texts = append(texts, piece.text)
			continue
		}
		if len(texts) > 0 {
			parts = append(parts, &constant{at, strings.Join(texts, "")})
		}
		parts, texts = append(parts, piece.code), texts[:0]
	}
	switch rest := strings.Join(texts, ""); {
	case parts == nil && isPath:
		return &constant{at, Path(rest)}
	case parts == nil:
		return &constant{at, rest}
	case rest != "":
		parts = append(parts, &constant{at, rest})
	}
	return &interpolation{at, parts, isPath}
}
