package schema

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/agext/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile reads a config, manifest or other text file as it is. It refuses one
// that is past MaxTextBytes, and anything but a regular file, which could block.
func ReadFile(path string) ([]byte, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, Errorf("%s is not a regular file", path)
	case info.Size() > MaxTextBytes:
		return nil, Errorf("%s is larger than the limit of %d MiB", path, MaxTextBytes>>20).Fixf("Make the file smaller.")
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return data, nil
}

// Text returns a file's content as UTF-8 with LF line ends and no byte order mark.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // decoders replace what they cannot read
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// Nearest returns the option that name is most likely a slip for, or "".
func Nearest(name string, options []string) string {
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, option := range options {
		if d := levenshtein.Distance(strings.ToLower(name), strings.ToLower(option), nil); d < bestDistance {
			best, bestDistance = option, d
		}
	}
	return best
}

// ShellQuote returns s as one POSIX shell word that expands to nothing else.
func ShellQuote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Tilde returns a path as a person would write it, with "~" for the home directory.
func Tilde(path, home string) string {
	if rest, ok := strings.CutPrefix(path, home); ok && home != "/" && home != "" && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return path
}
