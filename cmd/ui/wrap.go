package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// wrap breaks a line at spaces only, and not inside `a command`, so that flags and
// paths can be copied. lipgloss.Wrap would break "--config" after its hyphens.
func wrap(line string, width int, indent string) string {
	var b strings.Builder
	column, words := 0, strings.Split(line, " ")
	for i := 0; i < len(words); i++ {
		first, word := i == 0, words[i]
		for strings.Count(word, "`")%2 == 1 && i+1 < len(words) {
			i++
			word += " " + words[i]
		}
		switch {
		case first:
		case column > len(indent) && column+1+lipgloss.Width(word) > width:
			b.WriteString("\n" + indent)
			column = len(indent)
		default:
			b.WriteByte(' ')
			column++
		}
		b.WriteString(word)
		column += lipgloss.Width(word)
	}
	return b.String()
}

// prose fits text to a terminal, behind a margin. An indented line is for pasting, and stays whole.
func (s stream) prose(text, margin string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if lines[i] = margin + line; s.terminal && !strings.HasPrefix(line, " ") {
			lines[i] = wrap(lines[i], s.width(), "  ")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
