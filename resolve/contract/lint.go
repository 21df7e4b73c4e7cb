package contract

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"clawd/generations/store"
	"clawd/resolve/flake"
	"clawd/schema"
)

// Finding is something that a plugin's author should change. The plugin installs in spite of a warning.
type Finding struct {
	*schema.Error
	Warning bool
}

const maxHostSkillBytes = 256_000

var (
	installPath = sync.OnceValue(func() *regexp.Regexp {
		const home = `(?:~|\$HOME|\$\{HOME\}|/root|/(?:Users|home)/[\w.-]+)`
		const host = `\.(?:clawdbot|openclaw|moltbot|claude|codex|agents)(?:/workspace)?`
		return regexp.MustCompile(`(?:(` + home + `)/(?:` + host + `|clawd)|` + host + `)/(?:skills|extensions)/([\w.-]*\w)`)
	})
	ownFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\{baseDir\}/((?:scripts|references|assets|bin)/[\w./-]*\w)[\s"'` + "`" + `]|\]\(((?:\.\.?/|scripts/|references/|assets/)[\w./-]*\w)[)#]`)
	})
)

// Lint returns what is wrong with a contract that Read accepted.
func Lint(st *store.Store, c *schema.Contract) []Finding {
	l := linter{store: st, contract: c, trees: map[string]*files{}}
	for _, skill := range c.Skills {
		l.skill(skill)
	}
	l.settings()
	return l.findings
}

type linter struct {
	store    *store.Store
	contract *schema.Contract
	trees    map[string]*files
	findings []Finding
}

func (l *linter) report(err error, warning bool) {
	for _, problem := range schema.Problems(err) {
		l.findings = append(l.findings, Finding{problem, warning})
	}
}

// read returns a file's tree, place and content, or reports why it cannot.
func (l *linter) read(p schema.Path) (f *files, pos schema.Pos, text []byte) {
	entry, rel, _ := p.Tree()
	var err error
	if f = l.trees[entry]; f == nil {
		f, _, err = openFiles(l.store, p)
		l.trees[entry] = f
	}
	if err == nil {
		text, err = f.text(rel)
	}
	l.report(err, false)
	return f, schema.Pos{File: rel}, text
}

func (l *linter) skill(skill schema.Skill) {
	if skill.Problem != nil {
		l.report(skill.Problem, false)
		return
	}
	f, pos, text := l.read(skill.Dir.Join(skill.File))
	if text == nil {
		return
	}
	if skill.File != schema.SkillFile {
		l.report(schema.Errorf("the hosts look for %s, not %s", schema.SkillFile, skill.File).At(pos).Fixf("Rename the file."), true)
	}
	if len(text) > maxHostSkillBytes {
		l.report(schema.Errorf("%s is larger than the %d bytes that OpenClaw reads by default", pos.File, maxHostSkillBytes).At(pos).
			Fixf("Move the details to files beside it, and link to them."), true)
	}
	for _, fault := range schema.SkillFaults(pos, text) {
		l.report(fault, true)
	}
	l.commands(skill, pos)

	seen := map[string]bool{}
	once := func(key string, err error) {
		if !seen[key] {
			seen[key] = true
			l.report(err, true)
		}
	}
	for line := range strings.Lines(string(schema.Text(text)) + "\n") {
		pos.Line++
		if strings.Contains(line, "/skills/") || strings.Contains(line, "/extensions/") {
			// Without a home before it, a path is taken for an install path only if it is the skill's own.
			if match := installPath().FindStringSubmatch(line); match != nil && (match[1] != "" || match[2] == skill.Folder) {
				once("install path", schema.Errorf("skill %q has the install path %s written into it", skill.Folder, match[0]).At(pos).
					Fixf("Write {baseDir} for the skill's own folder: where it is installed differs from host to host."))
			}
		}
		if !strings.Contains(line, "](") && !strings.Contains(line, "{baseDir}") {
			continue
		}
		for _, match := range ownFile().FindAllStringSubmatch(line, -1) {
			if rel := cmp.Or(match[1], match[2]); f.is(absent, join(path.Dir(pos.File), rel)) {
				once(rel, schema.Errorf("skill %q refers to %s, which is not in the source", skill.Folder, rel).At(pos).Fixf("Correct the path, or commit the file."))
			}
		}
	}
}

// commands reports what a skill requires and its plugin does not account for.
func (l *linter) commands(skill schema.Skill, pos schema.Pos) {
	c := l.contract
	declared := slices.Clone(c.Needs.Commands)
	for _, p := range c.Packages {
		id, _, _ := p.Out()
		system := c.Recipes[id].System
		if system == nil {
			return // only a build tells which commands the package has
		}
		declared = append(declared, flake.MainProgram(system.Attr))
	}
	accounted := func(command string) bool { return c.Bin[command] != "" || slices.Contains(declared, command) }
	missing := slices.DeleteFunc(slices.Clone(skill.Meta.Bins), accounted)
	if len(skill.Meta.AnyBins) > 0 && !slices.ContainsFunc(skill.Meta.AnyBins, accounted) {
		missing = append(missing, strings.Join(skill.Meta.AnyBins, " or "))
	}
	fix := `Add it to "bin" in plugin.json, or to "commands" in its "needs".`
	if c.Origin == "flake.nix" {
		fix = "Add its package to the contract's packages, or its name to needs.commands."
	}
	for _, command := range missing {
		l.report(schema.Errorf("skill %q needs %s, which the plugin neither ships nor declares", skill.Folder, command).At(pos).Fixf("%s", fix), true)
	}
}

func (l *linter) settings() {
	var texts [2][]byte
	var places [2]schema.Pos
	for i, p := range []schema.Path{l.contract.Defaults, l.contract.SettingsSchema} {
		if p != "" {
			_, places[i], texts[i] = l.read(p)
		}
	}
	// The defaults alone need not satisfy the schema, so errors that are the user's to fix have no place here.
	_, err := schema.MergeSettings(texts[0], texts[1], nil, places[0], places[1], schema.Pos{})
	for _, problem := range schema.Problems(err) {
		if problem.Pos.File != "" {
			l.report(problem, false)
		}
	}
}
