package activate

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"clawd/schema"
)

// maxSecret is below the size at which Linux refuses to pass a variable to a program.
const maxSecret = 64 << 10

// secretProblem says why a file cannot serve a variable, and what to do. It
// reads the file only to judge it: nothing of the content is returned or kept.
func secretProblem(name, file string) (cause, fix string) {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "does not exist", "Create the file, readable by you alone (chmod 600), or correct the path."
	case err != nil:
		return "cannot be read (" + errors.Unwrap(err).Error() + ")", "Make the file readable by this user."
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return "is not a regular file", "Name a file that holds the value."
	}
	data, err := io.ReadAll(io.LimitReader(f, maxSecret+1))
	if err != nil {
		return "cannot be read (" + errors.Unwrap(err).Error() + ")", "Make the file readable by this user."
	}
	text := strings.Trim(string(schema.Text(data)), " \t\n\v\f\r") // as a launcher does
	value, labelled := strings.CutPrefix(strings.TrimPrefix(text, "export "), name+"=")
	switch {
	case text == "" || labelled && strings.Trim(value, ` "'`) == "":
		return "is empty", "Put the value in the file."
	case strings.HasSuffix(name, "_FILE"): // the plugin reads it, in whatever format it likes
		return "", ""
	case len(data) > maxSecret:
		return "is larger than a variable can be (64 KiB)", "Give the plugin the file's path instead, if it takes one."
	case bytes.IndexByte(data, 0) >= 0:
		return "has NUL bytes, as UTF-16 text does", "Save the file as UTF-8."
	case strings.TrimSpace(text) != text:
		return "starts or ends with a no-break or other invisible space", "Delete that character."
	case isDotEnv(text, name):
		return "looks like a .env file, and all of it would become the value", "Give " + name + " a file of its own."
	case isLooseAssignment(text, name):
		return "sets the variable with stray spaces, other letter case or a comment, which would become part of the value", "Keep only the value in the file."
	}
	return "", ""
}

// isLooseAssignment reports whether text sets the variable in a way that a launcher does not read.
func isLooseAssignment(text, name string) bool {
	key, value, _ := strings.Cut(text, "=")
	if value = strings.TrimSpace(value); value == "" || !strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(key, "export")), name) {
		return false
	}
	quoted := strings.ContainsAny(value[:1], `"'`) && strings.HasSuffix(value, value[:1])
	return strings.TrimPrefix(key, "export ") != name || !quoted && (strings.Contains(value, " #") || strings.Contains(value, "\t#"))
}

// isDotEnv reports whether text sets another variable, or sets this one among other lines.
func isDotEnv(text, name string) bool {
	lines := strings.Split(text, "\n")
	for _, line := range lines {
		key, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		assigns := strings.Trim(value, "=") != "" && schema.CheckEnvName(strings.TrimSpace(key)) == nil // base64 ends in "="
		if key == name && assigns {
			if quoted := strings.ContainsAny(value[:1], `"'`) && strings.HasSuffix(text, value[:1]); len(lines) > 1 && (!quoted || line != lines[0] || strings.Count(text, value[:1]) > 2) {
				return true
			}
		} else if assigns && strings.Contains(key, "_") && key == strings.ToUpper(key) {
			return true
		}
	}
	return false
}
