// Package gitconfig reads git's settings without starting git.
package gitconfig

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"clawd/schema"
)

// Entry is one assignment. Section and Name are in lower case.
type Entry struct {
	Section, Subsection, Name, Value string
}

// Config holds assignments in the order that git reads them, so the last one wins.
type Config []Entry

const maxIncludeDepth = 10 // as in git

// Load reads the system's and the user's files, then the given ones, then
// GIT_CONFIG_COUNT. It follows include.path, but not includeIf, whose conditions
// are about a current repository.
func Load(repoFiles ...string) (Config, error) {
	files := []string{UserFile("config"), ExpandPath("~/.gitconfig")}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = []string{global}
	}
	if !IsTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		files = slices.Insert(files, 0, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"))
	}
	var c Config
	for _, file := range append(files, repoFiles...) {
		if err := c.read(file, 0); err != nil {
			return nil, err
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		variable := "GIT_CONFIG_KEY_" + strconv.Itoa(i)
		section, rest, ok := strings.Cut(os.Getenv(variable), ".")
		if !ok {
			return nil, schema.Errorf("GIT_CONFIG_COUNT is %d, but %s names no setting", count, variable).
				Fixf("Set %s, or lower GIT_CONFIG_COUNT.", variable)
		}
		dot := strings.LastIndexByte(rest, '.')
		entry := Entry{strings.ToLower(section), rest[:max(dot, 0)], strings.ToLower(rest[dot+1:]), os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))}
		if err := c.add(entry, "", 0); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Config) read(file string, depth int) error {
	if file == os.DevNull {
		return nil
	}
	data, err := schema.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
		return err
	case depth > maxIncludeDepth:
		return schema.Errorf("git's config files include each other in a circle").At(schema.Pos{File: file}).
			Fixf("Remove the include.path that leads back.")
	}
	entries, badLine := parse(string(schema.Text(data)))
	if badLine != 0 {
		// The line's text is left out: it may hold a token.
		return schema.Errorf("git's config has a malformed line").At(schema.Pos{File: file, Line: badLine}).
			Fixf("Correct it until `git config --list` succeeds.")
	}
	for _, entry := range entries {
		if err := c.add(entry, filepath.Dir(file), depth); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) add(entry Entry, dir string, depth int) error {
	*c = append(*c, entry)
	if entry.Section != "include" || entry.Subsection != "" || entry.Name != "path" || entry.Value == "" {
		return nil
	}
	file := ExpandPath(entry.Value)
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	return c.read(file, depth+1)
}

// Get returns the value of section.name, both given in lower case, or "".
func (c Config) Get(section, name string) string {
	for _, e := range slices.Backward(c) {
		if e.Section == section && e.Subsection == "" && e.Name == name {
			return e.Value
		}
	}
	return ""
}

// IsTrue reports whether git takes value for true.
func IsTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
}

// ExpandPath replaces a leading "~/" by the home directory.
func ExpandPath(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return os.Getenv("HOME") + "/" + rest
	}
	return path
}

// UserFile returns the path of a file in git's XDG config folder.
func UserFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), ExpandPath("~/.config")), "git", name)
}
