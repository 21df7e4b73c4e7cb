package ui

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// Styled is text with a look, which shows only on a terminal that takes colour.
type Styled struct {
	text  string
	style func(lipgloss.Style) lipgloss.Style
}

// The colours are those of the ANSI palette: asking a terminal for its background can block for seconds.

// Good is for what is added, met or sound.
func Good(s string) Styled {
	return Styled{s, func(st lipgloss.Style) lipgloss.Style { return st.Foreground(lipgloss.Green) }}
}

// Warn is for what changed or deserves a look.
func Warn(s string) Styled {
	return Styled{s, func(st lipgloss.Style) lipgloss.Style { return st.Foreground(lipgloss.Yellow) }}
}

// Bad is for what is removed, missing or broken.
func Bad(s string) Styled {
	return Styled{s, func(st lipgloss.Style) lipgloss.Style { return st.Foreground(lipgloss.Red) }}
}

// Bold is for names.
func Bold(s string) Styled {
	return Styled{s, func(st lipgloss.Style) lipgloss.Style { return st.Bold(true) }}
}

// Faint is for what the eye may skip.
func Faint(s string) Styled {
	return Styled{s, func(st lipgloss.Style) lipgloss.Style { return st.Faint(true) }}
}

// Plain is text with no look, for a table's cell.
func Plain(s string) Styled { return Styled{text: s} }

func (s stream) render(t Styled) string {
	text := escape(t.text, false)
	if !s.color || t.style == nil || text == "" {
		return text
	}
	return t.style(lipgloss.NewStyle()).Render(text)
}

func (s stream) width() int {
	if width, _, err := term.GetSize(int(s.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Table prints rows of the result in aligned columns. On a terminal the last cell of a row wraps within its column.
func (u *UI) Table(indent string, rows [][]Styled) {
	if u.JSON {
		return
	}
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], lipgloss.Width(escape(cell.text, false)))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		line, column := indent, len(indent)
		for i, cell := range row[:len(row)-1] {
			if widths[i] == 0 {
				continue
			}
			gap := 2
			if widths[i] == 1 { // a mark, which sits next to its name
				gap = 1
			}
			line += u.out.render(cell) + strings.Repeat(" ", widths[i]+gap-lipgloss.Width(escape(cell.text, false)))
			column += widths[i] + gap
		}
		last := u.out.render(row[len(row)-1])
		if u.out.terminal {
			if room := u.out.width() - column; room >= 20 {
				last = strings.ReplaceAll(wrap(last, room, ""), "\n", "\n"+strings.Repeat(" ", column))
			}
		}
		b.WriteString(strings.TrimRight(line+last, " ") + "\n")
	}
	u.write(u.out, b.String())
}

// Patch prints a unified diff.
func (u *UI) Patch(text string) {
	for line := range strings.Lines(text) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		look := Plain
		switch {
		case strings.HasPrefix(line, "+++"), strings.HasPrefix(line, "---"):
			look = Bold
		case strings.HasPrefix(line, "+"):
			look = Good
		case strings.HasPrefix(line, "-"):
			look = Bad
		case strings.HasPrefix(line, "@@"):
			look = Faint
		}
		u.Printf("%s", look(line))
	}
}

// Count returns "1 skill" or "2 skills".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "y"):
		return fmt.Sprintf("%d %sies", n, strings.TrimSuffix(noun, "y"))
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
