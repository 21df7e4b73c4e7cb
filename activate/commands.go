package activate

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build"
	"clawd/build/system"
	"clawd/schema"
)

// commandNeed is a command that a plugin needs at run time. Any of Commands will do.
type commandNeed struct {
	build.Need
	skill string // the skill that asks for it; "" if the contract or a package does
}

func (s *Set) commandNeeds(p *plugin) []commandNeed {
	var needs []commandNeed
	seen := map[string]bool{}
	add := func(need build.Need, skill string) {
		key := strings.Join(need.Commands, "\x00")
		if len(need.Commands) > 0 && !seen[key] && !p.Config.Without.Match(need.Commands...) {
			seen[key], needs = true, append(needs, commandNeed{need, skill})
		}
	}
	for _, need := range s.Builder.RuntimeNeeds(p.request) {
		add(need, "")
	}
	for _, name := range p.Contract.Needs.Commands {
		add(build.Need{Commands: []string{name}}, "")
	}
	for _, skill := range p.skills {
		for _, name := range skill.Meta.Bins {
			add(build.Need{Commands: []string{name}}, skill.Folder)
		}
		add(build.Need{Commands: skill.Meta.AnyBins}, skill.Folder)
	}
	return needs
}

// providers maps each command that is known so far to its plugin, and refuses one that two plugins have.
func (s *Set) providers() (map[string]*plugin, []error) {
	var errs []error
	providers, folded := map[string]*plugin{}, map[string]*plugin{}
	for _, p := range s.plugins {
		for _, name := range sortedKeys(p.commands) {
			if first := folded[strings.ToLower(name)]; first != nil {
				errs = append(errs, clash("command", name, first, p, p.Config.Commands, name))
			}
			providers[name], folded[strings.ToLower(name)] = p, p
		}
	}
	return providers, errs
}

// locate says how a need is met: by a plugin of the set, or by a file on the machine.
func (s *Set) locate(need commandNeed, providers map[string]*plugin) (provider *plugin, file string) {
	for _, name := range need.Commands {
		if provider := providers[name]; provider != nil {
			return provider, filepath.Join(s.binDir, name)
		}
	}
	for _, name := range need.Commands {
		if file := s.paths.find(name); file != "" {
			return nil, file
		}
	}
	return nil, ""
}

// checkCommands finds what the plugin needs, and notes where for its launchers.
func (s *Set) checkCommands(p *plugin, providers map[string]*plugin) error {
	if s.Blind {
		return nil
	}
	p.folders, p.unlisted = nil, nil
	var missing []commandNeed
	for _, need := range s.commandNeeds(p) {
		provider, file := s.locate(need, providers)
		dir := filepath.Dir(file)
		switch {
		case file == "":
			if !s.mayYetProvide(p, need.Commands) {
				missing = append(missing, need)
			}
		case provider == p, dir == "/usr/bin", dir == "/bin": // every PATH has those two
		default:
			if !slices.Contains(p.folders, dir) {
				p.folders = append(p.folders, dir)
			}
			if provider == nil && need.skill != "" && !s.paths.servicesFind(need.Commands) {
				p.unlisted = append(p.unlisted, filepath.Base(file))
			}
		}
	}
	var errs []error
	for _, need := range missing {
		errs = append(errs, p.missingCommand(need))
	}
	return errors.Join(errs...)
}

// MissingCommand is the cause of the error about a command that a plugin lacks.
type MissingCommand struct{ Plugin, Command, Hint string }

func (m *MissingCommand) Error() string { return "needs " + m.Command }

func (p *plugin) missingCommand(need commandNeed) *schema.Error {
	first := need.Commands[0]
	err := p.errorf("", "needs the command %s, which is not on PATH", strings.Join(need.Commands, " or "))
	switch {
	case need.skill != "":
		err = err.Detailf("Its skill %s requires it.", need.skill)
	case need.MinVersion != "":
		err = err.Detailf("It must be version %s or later.", need.MinVersion)
	}
	hint := need.Hint
	if hint == "" {
		hint = system.Hint(first)
	}
	err.Err = &MissingCommand{p.name, first, hint}
	return err.Fixf("%s\nOr go without it; add to this block:\n  %s", hint, listLine("without", p.Config.Without, first))
}

// Needs lists, for each plugin, every need and how it is met.
func (s *Set) Needs() map[string][]Need {
	providers, _ := s.providers()
	all := map[string][]Need{}
	for _, p := range s.plugins {
		needs := s.variableNeeds(p)
		for i, need := range needs {
			if !s.works(p, need.Name) {
				needs[i].MetBy = ""
			}
		}
		for _, need := range s.commandNeeds(p) {
			metBy := ""
			switch provider, file := s.locate(need, providers); {
			case provider == p:
				continue
			case provider != nil:
				metBy = "plugin " + provider.name
			case file != "":
				metBy = s.tilde(file)
			case s.mayYetProvide(p, need.Commands):
				metBy = "a package that is not built yet"
			}
			needs = append(needs, Need{"command", strings.Join(need.Commands, " or "), metBy})
		}
		all[p.name] = needs
	}
	return all
}

// unlistedNotes warn of commands that a host, run as a service, will not find for a skill.
// A plugin with commands has no such trouble: its launchers know where they are.
func (s *Set) unlistedNotes(p *plugin) []string {
	var notes []string
	for _, name := range p.unlisted {
		if len(p.commands) == 0 {
			notes = append(notes, fmt.Sprintf("an agent that runs as a service will not find %s. To link it into its PATH:\n  ln -s %s %s",
				name, schema.ShellQuote(s.paths.find(name)), schema.ShellQuote(s.binDir)))
		}
	}
	return notes
}

// PackageNeeds lists what all of a contract's commands need when they run.
func PackageNeeds(builder *build.Builder, c *schema.Contract) []build.Need {
	want := slices.Clone(c.Packages)
	for _, name := range sortedKeys(c.Bin) {
		want = append(want, c.Bin[name])
	}
	return builder.RuntimeNeeds(build.Request{Plugin: c.Name, Recipes: c.Recipes, Want: want})
}
