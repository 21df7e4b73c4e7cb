package activate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build"
	"clawd/build/system"
	"clawd/resolve"
	"clawd/resolve/contract"
	"clawd/schema"
)

// choose settles a plugin's skills and settings, and what to ask of the builder.
func (s *Set) choose(p *plugin) error {
	c := p.Contract
	p.notes = slices.Clone(c.Notes)
	errs := []error{s.chooseSkills(p, c.Skills), s.mergeSettings(p), s.checkStateDirs(p), s.checkWritable(p)}
	if len(c.BuiltSkills) == 0 {
		errs = append(errs, unmatched(p, "skills", p.Config.Skills, skillNames(c.Skills)))
	}

	p.commands = map[string]string{}
	want := slices.Concat(c.Packages, c.BuiltSkills, c.Tools)
	for _, name := range sortedKeys(c.Bin) {
		if p.Config.Commands.Selects(name) {
			p.commands[name], want = "", append(want, c.Bin[name])
		}
	}
	for _, skill := range p.skills {
		if skill.Modules != "" {
			want = append(want, skill.Modules)
		}
	}
	if c.Native != nil {
		want = append(want, c.Native.Dir)
	}
	if p.Config.Commands != nil && len(p.Config.Commands) == 0 { // commands = [] asks for no build
		want = slices.DeleteFunc(want, func(path schema.Path) bool { return slices.Contains(p.packages(), path) })
	}
	p.request = build.Request{
		Plugin: p.name, Origin: cmp.Or(p.Config.Source.Path, p.Pin.Source), Recipes: c.Recipes, Want: want,
		Deps: p.Pin.Deps, AllowScripts: p.Config.AllowScripts, Without: p.Config.Without,
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return s.checkNotEmpty(p)
}

func (s *Set) chooseSkills(p *plugin, offered []schema.Skill) error {
	var errs []error
	for _, skill := range offered {
		switch {
		case !p.Config.Skills.Selects(skill.Folder, skill.Meta.Name):
		case len(skill.Meta.OS) > 0 && !slices.Contains(skill.Meta.OS, s.Env.System.OS()):
			p.notes = append(p.notes, fmt.Sprintf("skipped the skill %s, which is for %s", skill.Folder, strings.Join(skill.Meta.OS, ", ")))
		case skill.Problem != nil:
			problem := *skill.Problem
			problem.Fix = strings.TrimSpace(problem.Fix + "\nTo install the rest without it, add to the plugin's block:\n  " +
				excluding("skills", p.Config.Skills, skill.Folder))
			errs = append(errs, resolve.Blame(p.Config, "skills", &problem))
		default:
			p.skills = append(p.skills, skill)
		}
	}
	return errors.Join(errs...)
}

// checkNotEmpty refuses a plugin of which nothing would be installed.
func (s *Set) checkNotEmpty(p *plugin) error {
	if len(p.skills) > 0 || p.runsCode() || len(p.Contract.BuiltSkills) > 0 || p.Contract.Native != nil {
		return nil
	}
	var platforms []string
	for _, skill := range p.Contract.Skills {
		if p.Config.Skills.Selects(skill.Folder, skill.Meta.Name) {
			platforms = append(platforms, skill.Meta.OS...)
		}
	}
	if len(platforms) == 0 {
		return p.errorf("", "has nothing to install").
			Fixf("It must have a skill, a command or a tool that `skills` and `commands` let through.")
	}
	slices.Sort(platforms)
	return p.errorf("", "runs only on %s, and this is %s", strings.Join(slices.Compact(platforms), ", "), s.Env.System.OS()).
		Fixf("To keep it for other machines, add to this block:\n  enable = os == %s", quote(platforms[0]))
}

// build gets the plugin's packages, and takes from them the commands and skills that only they can tell.
func (s *Set) build(ctx context.Context, p *plugin) error {
	outputs, err := s.Builder.Build(ctx, p.request)
	if err != nil {
		return resolve.Blame(p.Config, "source", err)
	}
	p.outputs, p.pending = outputs, nil

	offered := sortedKeys(p.Contract.Bin)
	for name := range p.commands {
		if p.commands[name] = outputs[p.Contract.Bin[name]].Path; !system.IsExecutable(p.commands[name]) {
			return p.errorf("source", "has a command %q that is not an executable file", name).
				Fixf("Ask its author to correct the path in \"bin\", or to commit the file with mode 0755.")
		}
	}
	for _, pkg := range p.packages() {
		if out, built := outputs[pkg]; built {
			names, err := p.takeCommands(filepath.Join(out.Path, "bin"))
			if err != nil {
				return resolve.Blame(p.Config, "source", err)
			}
			offered = append(offered, names...)
		}
	}

	skills := slices.Clone(p.Contract.Skills)
	for _, dir := range p.Contract.BuiltSkills {
		root := s.Store.Path(outputs[dir].Entry)
		built, err := contract.ReadSkills(root, strings.TrimPrefix(strings.TrimPrefix(outputs[dir].Path, root), "/"), dir)
		if err != nil {
			return resolve.Blame(p.Config, "source", err)
		}
		if err := s.chooseSkills(p, built); err != nil {
			return err
		}
		skills = append(skills, built...)
	}
	return errors.Join(
		unmatched(p, "commands", p.Config.Commands, offered),
		unmatched(p, "skills", p.Config.Skills, skillNames(skills)),
		s.checkNotEmpty(p))
}

// takeCommands adds the chosen commands of a package's bin folder, and returns all that it has.
func (p *plugin) takeCommands(bin string) ([]string, error) {
	entries, err := os.ReadDir(bin)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(bin, entry.Name())
		if strings.HasPrefix(name, ".") || !system.IsExecutable(file) { // wrapProgram keeps the real file as .name-wrapped
			continue
		}
		names = append(names, name)
		if _, taken := p.commands[name]; taken || !p.Config.Commands.Selects(name) {
			continue
		}
		if err := schema.CheckName("command", name); err != nil {
			return nil, err
		}
		p.commands[name] = file
	}
	return names, nil
}

// packages returns the contract's packages that give commands. The others are needs.
func (p *plugin) packages() []schema.Path {
	return slices.DeleteFunc(slices.Clone(p.Contract.Packages), func(path schema.Path) bool {
		id, _, _ := path.Out()
		return p.Contract.Recipes[id].System != nil
	})
}

// hasUnknownCommands reports whether a build may yet add commands.
func (p *plugin) hasUnknownCommands() bool {
	return p.outputs == nil && slices.ContainsFunc(p.packages(), func(path schema.Path) bool { return slices.Contains(p.request.Want, path) })
}

// runsCode reports whether anything that clawd starts could receive the plugin's variables.
func (p *plugin) runsCode() bool {
	return len(p.commands) > 0 || len(p.Contract.Tools) > 0 || p.hasUnknownCommands()
}

// unmatched refuses a pattern that chooses nothing, which is a slip or an upstream rename.
func unmatched(p *plugin, attr string, patterns schema.Globs, offered []string) error {
	var errs []error
	for _, pattern := range patterns {
		if strings.HasPrefix(pattern, "!") || (schema.Globs{pattern}).Match(offered...) {
			continue
		}
		err := p.errorf(attr, "has no %s that matches %q", strings.TrimSuffix(attr, "s"), pattern)
		if near := schema.Nearest(pattern, offered); near != "" {
			err = err.Fixf("Did you mean %q?", near)
		} else {
			err = err.Fixf("It has: %s.", someOf(offered))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func skillNames(skills []schema.Skill) []string {
	var names []string
	for _, skill := range skills {
		names = append(names, skill.Folder)
		if skill.Meta.Name != "" && skill.Meta.Name != skill.Folder {
			names = append(names, skill.Meta.Name)
		}
	}
	return names
}
