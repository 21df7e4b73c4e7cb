// Package system knows what stands for a nixpkgs package on a machine without
// Nix: its commands, where they are, how old they are and how to get them.
package system

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Kind says what a nixpkgs package amounts to here.
type Kind int

// The kinds of package.
const (
	Tool        Kind = iota // has commands
	Library                 // has none, so its presence cannot be checked
	Hook                    // a setup hook whose work clawd does itself
	ForeignHook             // a setup hook that only Nix can run
)

// Package describes a nixpkgs package.
type Package struct {
	Attr       string
	Kind       Kind
	Commands   []string // any one shows that it is installed
	Others     []string // further commands that come with it
	Module     string   // its name, if it is a Python library
	MinVersion string
	Hint       string // how to get it
}

// Lookup describes a package by its attribute path. One that it has never
// heard of is taken to have one command of the same name.
func Lookup(attr string) Package {
	name, version := splitVersion(strings.TrimPrefix(attr, "pkgs."))
	p := Package{Attr: attr, MinVersion: version}
	set, last := "", name
	if i := strings.LastIndex(name, "."); i >= 0 {
		set, last = name[:i], name[i+1:]
	}
	python := strings.HasPrefix(set, "python")
	r, known := rows()[name]
	if !known && !python {
		r, known = rows()[last]
	}
	switch {
	case isOwnHook(last):
		p.Kind = Hook
	case strings.Contains(last, "Hook") || strings.Contains(set, "Hooks") || last == "hook":
		p.Kind = ForeignHook
	case python && !isPythonTool(last):
		p.Kind, p.Module = Library, last
		p.Hint = fmt.Sprintf("Install it with `python3 -m pip install %s`, or `sudo apt install python3-%[1]s` (Debian, Ubuntu).", last)
	case python:
		p.Commands, p.Hint = []string{last}, fmt.Sprintf("Install it with `pipx install %s`.", last)
	case known && r.commands == "":
		p.Kind, p.Hint = Library, r.hint()
	case known:
		main, others, _ := strings.Cut(r.commands, " ")
		p.Commands, p.Others, p.Hint = strings.Split(main, "|"), strings.Fields(others), r.hint()
	case strings.HasPrefix(set, "darwin"), strings.HasPrefix(name, "apple-sdk"), strings.HasPrefix(set, "xorg"),
		strings.HasPrefix(name, "stdenv"), strings.HasPrefix(last, "lib"):
		p.Kind, p.Hint = Library, "Install its development files with your package manager."
	case strings.HasPrefix(set, "nodePackages"):
		p.Commands, p.Hint = []string{last}, fmt.Sprintf("Install it with `npm install -g %s`.", last)
	default:
		p.Commands, p.Hint = []string{last}, Hint(last)
	}
	return p
}

// Hint says how to get a command on this machine, as a sentence.
func Hint(command string) string {
	for _, r := range table() {
		main, _, _ := strings.Cut(r.commands, " ")
		if slices.Contains(strings.Split(main, "|"), command) {
			return r.hint()
		}
	}
	for _, r := range table() {
		if slices.Contains(strings.Fields(r.commands), command) {
			return r.hint()
		}
	}
	if isPythonTool(command) {
		return fmt.Sprintf("Install it with `pipx install %s`.", command)
	}
	return fmt.Sprintf("Install %s and put it on your PATH.", command)
}

// IsInterpreter reports whether scripts name the package's command on their first line.
func (p Package) IsInterpreter() bool {
	return len(p.Commands) > 0 && slices.Contains([]string{"bash", "zsh", "node", "bun", "deno", "python3", "perl", "ruby"}, p.Commands[0])
}

// splitVersion turns nodejs_22 into nodejs and 22, go_1_25 into go and 1.25, and python312 into python3 and 3.12.
func splitVersion(attr string) (name, version string) {
	digits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789_") == "" }
	for _, output := range []string{".out", ".bin", ".dev", ".lib"} {
		attr = strings.TrimSuffix(attr, output)
	}
	if minor, ok := strings.CutPrefix(attr, "python3"); ok && digits(strings.TrimSuffix(minor, "Full")) {
		return "python3", "3." + strings.TrimSuffix(minor, "Full")
	}
	if major, ok := strings.CutPrefix(attr, "nodejs-"); ok && digits(strings.TrimSuffix(major, "_x")) {
		return "nodejs", strings.TrimSuffix(major, "_x")
	}
	name, rest, _ := strings.Cut(attr, "_")
	switch _, known := rows()[name]; {
	case !known || !digits(rest) && rest != "latest":
		return attr, ""
	case digits(rest) && (name == "go" || name == "pnpm" || strings.HasPrefix(name, "nodejs")):
		return name, strings.ReplaceAll(rest, "_", ".")
	}
	return name, ""
}

func isOwnHook(name string) bool {
	switch name {
	case "makeWrapper", "makeBinaryWrapper", "makeShellWrapper", "installShellFiles", "autoPatchelfHook",
		"npmConfigHook", "npmBuildHook", "npmInstallHook", "pnpmConfigHook", "cargoSetupHook", "cargoBuildHook", "cargoInstallHook",
		"cargoCheckHook", "versionCheckHook", "writableTmpDirAsHomeHook", "autoSignDarwinBinariesHook",
		"fixDarwinDylibNames", "copyDesktopItems", "cacert", "tzdata":
		return true
	}
	return false
}

// isPythonTool tells the Python packages that are used for their command from those that are imported.
func isPythonTool(name string) bool {
	switch name {
	case "edge-tts", "yt-dlp", "youtube-dl", "black", "mypy", "pytest", "ruff", "uv", "pipx", "markitdown",
		"weasyprint", "ocrmypdf", "llm", "twine", "virtualenv", "nano-pdf":
		return true
	}
	return strings.HasSuffix(name, "-cli")
}

func (r row) hint() string {
	first, _, _ := strings.Cut(r.attrs, " ")
	how := "sudo apt install " + cmp.Or(r.debian, first)
	where := " (Debian, Ubuntu)"
	given := r.debian
	if runtime.GOOS == "darwin" {
		how, where, given = "brew install "+cmp.Or(r.brew, first), "", r.brew
	}
	if command, ok := strings.CutPrefix(given, "$ "); ok {
		how, where = command, ""
	}
	if strings.HasPrefix(given, "https://") {
		return "Install it from " + given + "."
	}
	return fmt.Sprintf("Install it with `%s`%s.", how, where)
}

var rows = sync.OnceValue(func() map[string]row {
	byAttr := map[string]row{}
	for _, r := range table() {
		for attr := range strings.FieldsSeq(r.attrs) {
			byAttr[attr] = r
		}
	}
	return byAttr
})
