package schema

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxNameBytes leaves room for a prefix and a suffix within a file name's 255 bytes.
const maxNameBytes = 128

// CheckName checks that a name is safe as one path element. what says whose
// name it is: "plugin", "skill folder" or "command".
func CheckName(what, name string) error {
	var cause string
	switch {
	case name == "":
		cause = "is empty"
	case len(name) > maxNameBytes:
		return Errorf("%s name %.32q… is longer than %d bytes", what, name, maxNameBytes).Fixf("Choose a shorter name.")
	case strings.ContainsAny(name, `/\`):
		cause = "contains a slash"
	case name[0] == '.' || name[0] == '-':
		cause = "starts with a dot or a dash"
	case hasControl(name):
		cause = "contains a control character"
	case name != strings.TrimSpace(name):
		cause = "starts or ends with a space"
	default:
		return nil
	}
	return Errorf("%s name %q %s", what, name, cause).Fixf("Choose a name of letters, digits and dashes.")
}

// CheckEnvName checks that a shell can hold a variable of this name.
func CheckEnvName(name string) error {
	if before, _, ok := strings.Cut(name, "="); ok { // what follows may be a secret
		return Errorf("variable name %q is followed by = and a value", before).Fixf("Give the name alone.")
	}
	if name == "" || !only(name, letters+digits+"_") || only(name[:1], digits) {
		return Errorf("%q is not a valid variable name", name).Fixf("Use letters, digits and underscores, and do not start with a digit.")
	}
	return nil
}

// CleanStateDir returns a state dir as a clean path relative to the home directory.
func CleanStateDir(dir string) (string, error) {
	rel := strings.TrimSpace(dir)
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(rel+"/", home); ok {
			rel = "./" + rest
			break
		}
	}
	clean, ok := LocalPath(rel)
	if !ok || clean == "." || rel[0] == '~' || rel[0] == '$' {
		return "", Errorf("state dir %q is not a folder inside the home directory", dir).
			Fixf(`Give a path relative to the home directory, such as ".config/name".`)
	}
	return clean, nil
}

// LocalPath cleans a relative path, and reports whether it stays inside the
// folder that it starts from. That folder itself is ".".
func LocalPath(rel string) (clean string, ok bool) {
	clean = path.Clean(rel)
	ok = rel != "" && !path.IsAbs(rel) && clean != ".." && !strings.HasPrefix(clean, "../") && !hasControl(rel)
	return clean, ok
}

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
)

func only(s, chars string) bool { return strings.Trim(s, chars) == "" }

// hasControl also counts what is not UTF-8, and the marks that reorder text on a terminal.
func hasControl(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsControl(r) || r >= utf8.RuneSelf && (r == utf8.RuneError || unicode.Is(unicode.Bidi_Control, r))
	})
}

// didYouMean returns the next step for a name that is not one of the options.
func didYouMean(name string, options []string) string {
	if near := Nearest(name, options); near != "" {
		return `Did you mean "` + near + `"?`
	}
	return "Use one of: " + strings.Join(options, ", ") + "."
}
