package schema

import (
	"fmt"
	"strings"
)

// Pos is a line in a file that a person can open.
type Pos struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"` // from 1; 0 means the file as a whole
	Text string `json:"text,omitempty"` // the line itself; empty where it could hold a secret
}

// String returns "file line N", or as much of that as is known.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s line %d", p.File, p.Line)
}

// Error is a problem that the user can put right. Several are reported
// together with [errors.Join]. The printer escapes control characters, so the
// fields may hold text from plugins.
type Error struct {
	Summary string `json:"summary"` // the subject and the cause, on one line
	Pos     Pos    `json:"pos,omitzero"`
	Detail  string `json:"detail,omitempty"` // supporting lines: both values, the end of a log
	Fix     string `json:"fix,omitempty"`    // the next step, as a sentence and any lines to paste
	Err     error  `json:"-"`                // for errors.Is and errors.As; not printed
}

// Errorf returns an Error with the formatted summary. A %w operand is wrapped.
func Errorf(format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Summary: err.Error(), Err: err}
}

// At sets the position.
func (e *Error) At(pos Pos) *Error {
	e.Pos = pos
	return e
}

// Detailf sets the supporting lines.
func (e *Error) Detailf(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return e
}

// Fixf sets the next step.
func (e *Error) Fixf(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	lines := []string{e.Summary}
	if e.Pos.File != "" {
		lines = append(lines, "on "+e.Pos.String())
	}
	for _, s := range []string{e.Detail, e.Fix} {
		if s != "" {
			lines = append(lines, s)
		}
	}
	return strings.Join(lines, "\n")
}

func (e *Error) Unwrap() error { return e.Err }

// Problems flattens a tree of joined errors. A wrapper's prefix, as in
// fmt.Errorf("plugin %q: %w", name, err), goes in front of each summary below it.
func Problems(err error) []*Error {
	switch e := err.(type) { //nolint:errorlint // walks the tree one node at a time
	case nil:
		return nil
	case *Error:
		return []*Error{e}
	case interface{ Unwrap() []error }:
		var all []*Error
		var texts []string
		for _, inner := range e.Unwrap() {
			all = append(all, Problems(inner)...)
			texts = append(texts, inner.Error())
		}
		if err.Error() == strings.Join(texts, "\n") {
			return all
		}
	case interface{ Unwrap() error }:
		if inner := e.Unwrap(); inner != nil {
			if prefix, ok := strings.CutSuffix(err.Error(), inner.Error()); ok {
				all := Problems(inner)
				for i, p := range all {
					prefixed := *p
					prefixed.Summary = prefix + p.Summary
					all[i] = &prefixed
				}
				return all
			}
		}
	}
	return []*Error{{Summary: err.Error(), Err: err}}
}
