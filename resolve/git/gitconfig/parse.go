package gitconfig

import "strings"

// parse reads git's config syntax. go-git's reader rejects files that git
// accepts and loses the order of sections, which includes depend on.
// If the text is malformed, badLine is where.
func parse(text string) (entries []Entry, badLine int) {
	var section, subsection string
	for rest := text; ; {
		rest = strings.TrimLeft(rest, " \t\r\n")
		start, ok := rest, true
		switch {
		case rest == "":
			return entries, 0
		case rest[0] == '#' || rest[0] == ';':
			_, rest, _ = strings.Cut(rest, "\n")
		case rest[0] == '[':
			section, subsection, rest, ok = parseHeader(rest[1:])
		default:
			entry := Entry{Section: section, Subsection: subsection}
			entry.Name, rest = cutName(rest, "-")
			entry.Value, rest, ok = parseValue(strings.TrimLeft(rest, " \t"))
			ok = ok && entry.Name != ""
			entries = append(entries, entry)
		}
		if !ok {
			return nil, 1 + strings.Count(text[:len(text)-len(start)], "\n")
		}
	}
}

func cutName(text, punctuation string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune(punctuation, r)
	})
	return strings.ToLower(text[:len(text)-len(rest)]), rest
}

func parseHeader(text string) (section, subsection, rest string, ok bool) {
	section, text = cutName(text, "-.")
	if rest, ok = strings.CutPrefix(text, "]"); ok {
		section, subsection, _ = strings.Cut(section, ".")
		return section, subsection, rest, section != ""
	}
	if text, ok = strings.CutPrefix(strings.TrimLeft(text, " \t"), `"`); !ok {
		return "", "", "", false
	}
	var quoted []byte
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '"' {
			rest, ok = strings.CutPrefix(text[i+1:], "]")
			return section, string(quoted), rest, ok
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		quoted = append(quoted, text[i])
	}
	return "", "", "", false
}

// parseValue reads from just after a variable's name. A bare name means true.
func parseValue(text string) (value, rest string, ok bool) {
	if text == "" || text[0] == '\n' {
		return "true", text, true
	}
	if text[0] != '=' {
		return "", "", false
	}
	var out []byte
	quoted, spaces, i := false, 0, 1
	for ; i < len(text) && text[i] != '\n'; i++ {
		c := text[i]
		if !quoted && (c == '#' || c == ';') {
			break
		}
		if !quoted && (c == ' ' || c == '\t' || c == '\r') {
			if len(out) > 0 {
				spaces++
			}
			continue
		}
		for ; spaces > 0; spaces-- {
			out = append(out, ' ')
		}
		switch {
		case c == '"':
			quoted = !quoted
		case c != '\\':
			out = append(out, c)
		case i+1 < len(text):
			i++
			if escape := strings.IndexByte(`ntb\"`, text[i]); escape >= 0 {
				out = append(out, "\n\t\b\\\""[escape])
			} else if text[i] != '\n' {
				return "", "", false
			}
		}
	}
	return string(out), text[i:], !quoted
}
