// Package ui prints. Results go to stdout; progress, notes and errors to stderr.
// Whatever it is given as a plain string is escaped, so that text from a plugin
// cannot drive the terminal.
package ui

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"

	"clawd/schema"
)

// UI is the terminal, or the pipes in its place.
type UI struct {
	Quiet, Verbose, JSON bool

	in       *os.File
	out, err stream
	home     string
	getenv   func(string) string

	mu       sync.Mutex // guards writing, and progress
	progress progress
}

type stream struct {
	*os.File
	terminal, color bool
}

// New returns the UI of this process. Paths under home are shown with "~".
func New(home string, getenv func(string) string) *UI {
	open := func(f *os.File) stream {
		terminal := term.IsTerminal(int(f.Fd())) && getenv("TERM") != "dumb"
		return stream{f, terminal, terminal && getenv("NO_COLOR") == ""}
	}
	return &UI{in: os.Stdin, out: open(os.Stdout), err: open(os.Stderr), home: home, getenv: getenv}
}

// Printf prints a line of the result, unless the result is wanted as JSON.
func (u *UI) Printf(format string, args ...any) {
	if !u.JSON {
		u.write(u.out, u.out.format(format, args...)+"\n")
	}
}

// Donef prints a line that says what was done, which --quiet leaves out.
func (u *UI) Donef(format string, args ...any) {
	if !u.Quiet && !u.JSON {
		u.write(u.out, u.out.prose(u.out.format(format, args...), ""))
	}
}

// Notef prints something that the user should know.
func (u *UI) Notef(format string, args ...any) {
	if !u.Quiet {
		u.write(u.err, u.err.prose(u.err.format("%s ", Warn("Note:"))+u.err.format(format, args...), ""))
	}
}

// Logf prints a line of progress.
func (u *UI) Logf(format string, args ...any) {
	if !u.Quiet {
		u.write(u.err, u.err.prose(u.err.format(format, args...), ""))
	}
}

// Report prints v as JSON if that was asked for, and says whether it did.
func (u *UI) Report(v any) (bool, error) {
	if !u.JSON {
		return false, nil
	}
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return true, err
	}
	u.write(u.out, escapeRunes(text.String(), `\u%04x`, true))
	return true, nil
}

// BuildLog returns where builds copy their output under --verbose, or nil.
func (u *UI) BuildLog() io.Writer {
	if !u.Verbose {
		return nil
	}
	return logWriter{u}
}

type logWriter struct{ u *UI }

func (w logWriter) Write(p []byte) (int, error) {
	w.u.write(w.u.err, escape(string(p), true))
	return len(p), nil
}

// Path returns a path as a person would type it here.
func (u *UI) Path(path string) string {
	if cwd, err := os.Getwd(); err == nil && cwd != "/" && cwd != u.home {
		if rel, ok := strings.CutPrefix(path, cwd+"/"); ok {
			return rel
		}
	}
	return schema.Tilde(path, u.home)
}

func (u *UI) write(s stream, text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.eraseProgress()
	_, _ = s.WriteString(text) // there is nowhere to report that the report failed
}

// Lines is text that keeps its line ends when printed. In any other string they are escaped.
type Lines string

func (s stream) format(format string, args ...any) string {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Styled:
			safe[i] = s.render(arg)
		case Lines:
			safe[i] = escape(string(arg), true)
		case string:
			safe[i] = escape(arg, false)
		case fmt.Stringer:
			safe[i] = escape(arg.String(), false)
		default:
			safe[i] = arg
		}
	}
	return fmt.Sprintf(format, safe...)
}

// escape spells out the characters that a terminal would obey, or that reorder
// or hide text. Under GitHub Actions a line that starts with "::" is a command too.
func escape(s string, keepLines bool) string {
	s = escapeRunes(s, `\x%02x`, keepLines)
	if !strings.Contains(s, "::") && !strings.Contains(s, "##[") {
		return s
	}
	lines := strings.Split(strings.ReplaceAll(s, "##[", `##\[`), "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			lines[i] = strings.Replace(line, "::", `\::`, 1)
		}
	}
	return strings.Join(lines, "\n")
}

func escapeRunes(s, spelling string, keepLines bool) string {
	unsafe := func(r rune) bool {
		if r == '\n' || r == '\t' {
			return !keepLines
		}
		return unicode.IsControl(r) || r > 0x7f && (unicode.Is(unicode.Bidi_Control, r) || r >= 0xe0000 && r <= 0xe007f && spelling == `\x%02x`)
	}
	s = strings.ToValidUTF8(s, "\ufffd")
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unsafe(r) {
			fmt.Fprintf(&b, spelling, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
