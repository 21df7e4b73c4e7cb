package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"clawd/schema"
)

// mostProblems keeps the first problems on the screen when a large repo has hundreds.
const mostProblems = 40

// Error prints each of err's problems: the cause, the line, and the fix.
func (u *UI) Error(err error) {
	problems := schema.Problems(err)
	for i, problem := range problems {
		if i == mostProblems && !u.Verbose {
			u.write(u.err, fmt.Sprintf("… and %d more; --verbose shows them all.\n", len(problems)-i))
			break
		}
		u.Problem(problem, false)
	}
}

// Problem prints one error or warning, and under GitHub Actions annotates its line.
func (u *UI) Problem(p *schema.Error, warning bool) {
	label, command := Bad("Error:"), "error"
	if warning {
		label, command = Warn("Warning:"), "warning"
	}
	var b strings.Builder
	b.WriteString(u.err.prose(u.err.format("%s %s", label, Lines(p.Summary)), ""))
	if p.Pos.File != "" {
		pos := p.Pos
		pos.File = u.Path(pos.File)
		if text := strings.TrimSpace(pos.Text); text != "" {
			b.WriteString(u.err.format("  on %s:\n  %s %s\n", pos, Faint(fmt.Sprintf("%2d:", pos.Line)), clip(text)))
		} else {
			b.WriteString(u.err.format("  on %s\n", pos))
		}
	}
	for _, part := range []string{p.Detail, p.Fix} {
		for line := range strings.Lines(part) {
			b.WriteString(u.err.prose(u.err.format("%s", Lines(strings.TrimRight(line, "\r\n"))), "  "))
		}
	}
	if u.getenv("GITHUB_ACTIONS") == "true" {
		b.WriteString(u.annotation(command, p))
	}
	u.write(u.err, b.String())
}

func clip(line string) string {
	const most = 200
	if len(line) > most {
		return line[:most] + "…"
	}
	return line
}

func (u *UI) annotation(command string, p *schema.Error) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	property := func(s string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data(escape(s, false)))
	}
	root := u.getenv("GITHUB_WORKSPACE")
	if root == "" {
		root, _ = os.Getwd()
	}
	where := ""
	if rel, err := filepath.Rel(root, p.Pos.File); err == nil && filepath.IsLocal(rel) {
		where = " file=" + property(rel)
		if p.Pos.Line > 0 {
			where += fmt.Sprintf(",line=%d", p.Pos.Line)
		}
	}
	text := strings.TrimSpace(strings.Join([]string{p.Summary, strings.TrimSpace(p.Detail + "\n" + p.Fix)}, "\n"))
	return "::" + command + where + "::" + data(escape(text, true)) + "\n"
}
