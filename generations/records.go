package generations

import (
	"errors"
	"strconv"
	"strings"

	"clawd/generations/disk"
)

// A record is a line in one of a profile's own files: a word, then up to three
// quoted strings. Unlike JSON this holds any path, and is read without copying.
// A last line "end" shows the file to be whole.
type record struct{ kind, a, b, c string }

var errTorn = errors.New("the file is incomplete")

func encode(records []record) []byte {
	var text []byte
	for _, r := range records {
		text = append(text, r.kind...)
		fields := []string{r.a, r.b, r.c}
		for len(fields) > 1 && fields[len(fields)-1] == "" {
			fields = fields[:len(fields)-1]
		}
		for _, field := range fields {
			text = strconv.AppendQuote(append(text, '\t'), field)
		}
		text = append(text, '\n')
	}
	return append(text, "end\n"...)
}

func readRecords(path string) ([]record, error) {
	data, err := disk.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := string(data)
	records := make([]record, 0, strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		if line == "end\n" {
			return records, nil
		}
		kind, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		var fields [3]string
		for i := 0; rest != "" && i < len(fields); i++ {
			var quoted string
			quoted, rest, _ = strings.Cut(rest, "\t")
			if fields[i], err = strconv.Unquote(quoted); err != nil {
				return nil, errTorn
			}
		}
		records = append(records, record{kind, fields[0], fields[1], fields[2]})
	}
	return nil, errTorn
}
