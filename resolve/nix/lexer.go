package nix

import "strings"

// A token's kind is its own text for a keyword or operator, and otherwise one of
// these, which are worded for messages.
const (
	tokEnd    = "the end of the file"
	tokName   = "a name"
	tokInt    = "an integer"
	tokFloat  = "a float"
	tokURI    = "a URI"
	tokPath   = "a path" // empty: the parser reads paths, as it does strings
	tokSearch = "a search path"
)

type token struct {
	kind       string
	start, end int
}

// lexer holds one token. A copy of it looks ahead.
type lexer struct {
	file   *File
	src    string
	tok    token
	tokens int // read so far
	// No path or URI starts before these offsets. Without them, each token of
	// a.b.c.d would scan all the rest.
	noPath, noURI int
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isNameChar(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c == '-' || c == '\''
}
func isSchemeChar(c byte) bool  { return isLetter(c) || isDigit(c) || c == '+' || c == '-' || c == '.' }
func isPathChar(c byte) bool    { return isSchemeChar(c) || c == '_' }
func isPathOrSlash(c byte) bool { return isPathChar(c) || c == '/' }
func isURIChar(c byte) bool     { return isPathChar(c) || strings.IndexByte("%/?:@&=$,!~*'", c) >= 0 }

// at returns 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) has(i int, text string) bool { return strings.HasPrefix(l.src[i:], text) }

func (l *lexer) skip(i int, class func(byte) bool) int {
	for i < len(l.src) && class(l.src[i]) {
		i++
	}
	return i
}

func (l *lexer) here() place  { return place{l.file, l.tok.start} }
func (l *lexer) text() string { return l.src[l.tok.start:l.tok.end] }

func (l *lexer) rejectAt(offset int, format string, args ...any) {
	(&place{l.file, offset}).reject("syntax error: "+format, args...)
}

func (l *lexer) next() { l.resume(l.tok.end) }

// resume reads the first token at or after i.
func (l *lexer) resume(i int) {
	i = l.skipSpace(i)
	kind, end := l.scan(i)
	l.tok = token{kind, i, end}
	l.count()
}

// count bounds the size of the syntax tree.
func (l *lexer) count() {
	if l.tokens++; l.tokens > maxTokens {
		at := l.here()
		err := limitError("the Nix file has more than %d million tokens", maxTokens/1_000_000)
		panic(failure{err.At(at.pos()).Fixf("Make the file smaller.")})
	}
}

func (l *lexer) skipSpace(i int) int {
	for {
		switch c := l.at(i); {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			i++
		case c == '#':
			i = l.skip(i, func(c byte) bool { return c != '\n' && c != '\r' })
		case c == '/' && l.at(i+1) == '*':
			n := strings.Index(l.src[i+2:], "*/")
			if n < 0 {
				l.rejectAt(i, "this comment is never closed")
			}
			i += n + 4
		default:
			return i
		}
	}
}

// scan takes the longest token at i, which makes a/b a path and a:b a URI.
func (l *lexer) scan(i int) (kind string, end int) {
	switch c := l.at(i); {
	case i == len(l.src):
		return tokEnd, i
	case l.startsPath(i):
		return tokPath, i
	case isLetter(c) || c == '_':
		return l.word(i)
	case isDigit(c) || c == '.' && isDigit(l.at(i+1)):
		return l.number(i)
	case c == '<' && isPathChar(l.at(i+1)):
		if end := l.skip(i+1, isPathOrSlash); l.at(end) == '>' {
			return tokSearch, end + 1
		}
	case l.has(i, "..."):
		return "...", i + 3
	}
	switch pair := l.src[i:min(i+2, len(l.src))]; pair {
	case "==", "!=", "<=", ">=", "&&", "||", "->", "//", "++", "${", "''":
		return pair, i + 2
	}
	if !strings.Contains(`{}[]()=;:,.@?!+-*/<>"`, l.src[i:i+1]) {
		l.rejectAt(i, "unexpected character %.1q", l.src[i:])
	}
	return l.src[i : i+1], i + 1
}

func (l *lexer) startsPath(i int) bool {
	if i < l.noPath {
		return false
	}
	slash := i + 1
	if l.src[i] != '~' {
		slash = l.skip(i, isPathChar)
	}
	if l.at(slash) == '/' && (isPathChar(l.at(slash+1)) || l.has(slash+1, "${")) {
		return true
	}
	l.noPath = slash
	return false
}

func (l *lexer) word(i int) (kind string, end int) {
	if i >= l.noURI && isLetter(l.src[i]) {
		colon := l.skip(i, isSchemeChar)
		if l.at(colon) == ':' && isURIChar(l.at(colon+1)) {
			return tokURI, l.skip(colon, isURIChar)
		}
		l.noURI = colon
	}
	end = l.skip(i, isNameChar)
	switch word := l.src[i:end]; word {
	case "if", "then", "else", "assert", "with", "let", "in", "rec", "inherit", "or":
		return word, end
	}
	return tokName, end
}

func (l *lexer) number(i int) (kind string, end int) {
	end = l.skip(i, isDigit)
	if l.at(end) != '.' || l.src[i] == '0' && (end > i+1 || !isDigit(l.at(end+1))) {
		return tokInt, end
	}
	end = l.skip(end+1, isDigit)
	if l.at(end)|0x20 == 'e' {
		digits := end + 1
		if l.at(digits) == '+' || l.at(digits) == '-' {
			digits++
		}
		if isDigit(l.at(digits)) {
			end = l.skip(digits, isDigit)
		}
	}
	return tokFloat, end
}
