package activate

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"clawd/build"
	"clawd/generations"
	"clawd/generations/store"
	"clawd/resolve"
	"clawd/schema"
)

// Plan is a generation that could be switched to, if nothing in it is unbuilt.
type Plan struct {
	Spec      generations.Spec
	Installed []schema.Installed
	// Notes about a plugin matter when it changes; the others always do.
	Notes []Note
}

// Plan writes each built plugin's bundle into the store and lays the set out for the hosts.
func (s *Set) Plan(ctx context.Context) (*Plan, error) {
	plan := &Plan{Installed: make([]schema.Installed, len(s.plugins))}
	index := make(map[*plugin]int, len(s.plugins))
	for i, p := range s.plugins {
		index[p] = i
	}
	err := s.each(2*runtime.NumCPU(), func(p *plugin) (err error) {
		plan.Installed[index[p]], err = s.install(ctx, p)
		return resolve.Blame(p.Config, "source", err)
	})
	if err != nil {
		return nil, err
	}
	plan.Spec = generations.Spec{
		ConfigPath: s.Config.Path,
		Tree:       map[string]string{},
		Roots:      s.trees,
		Files:      map[string][]byte{schema.InstalledName: schema.MarshalInstalled(plan.Installed), schema.ConfigName: s.Config.Text},
		Outward:    generations.Outward{Links: map[string]string{}, Copies: map[string][]byte{}},
	}
	var errs []error
	for i, p := range s.plugins {
		errs = append(errs, s.lay(&plan.Spec, p, plan.Installed[i]))
		for _, text := range slices.Concat(p.notes, s.unlistedNotes(p)) {
			plan.Notes = append(plan.Notes, Note{Plugin: p.name, Text: text})
		}
	}
	for _, h := range s.hosts {
		layout, err := h.Layout(plan.Installed)
		errs = append(errs, err)
		for _, path := range sortedKeys(layout.Links) {
			errs = append(errs, s.link(&plan.Spec, path, layout.Links[path]))
		}
		maps.Copy(plan.Spec.Copies, layout.Copies)
		plan.Spec.Nudges = append(plan.Spec.Nudges, layout.Nudges...)
		plan.Notes = append(plan.Notes, layout.Notes...)
	}
	for _, paths := range []*[]string{&plan.Spec.Nudges, &plan.Spec.StateDirs} {
		slices.Sort(*paths)
		*paths = slices.Compact(*paths)
	}
	if s.Config.Project {
		plan.Notes = append(plan.Notes, s.ignoreInGit(&plan.Spec.Outward)...)
	}
	plan.Notes = append(plan.Notes, s.pathNotes()...)
	if ok, why := s.sandboxed(); !ok {
		plan.Notes = append(plan.Notes, Note{Text: "builds are not sandboxed here: " + why})
	}
	return plan, errors.Join(append(errs, s.checkNesting(plan.Spec.Outward), s.checkOwnFolders(plan.Spec.Outward))...)
}

// sandboxed answers for this run: one that builds nothing needs no sandbox.
func (s *Set) sandboxed() (bool, string) {
	if s.Blind || !s.builds {
		return true, ""
	}
	return build.Sandboxed()
}

func (s *Set) install(ctx context.Context, p *plugin) (schema.Installed, error) {
	c, cfg := p.Contract, p.Config
	in := schema.Installed{
		Name: p.name, Source: SourceOf(cfg), Rev: RevOf(p.Pin), Version: c.Version, Description: c.Description, Dev: p.Dev,
		Snapshot: string(p.Snapshot), Commands: sortedKeys(p.commands), Needs: s.declared(p),
		Env: cfg.Env, Secrets: cfg.Secrets, PassEnv: cfg.PassEnv, Override: cfg.Override,
	}
	if p.Dev {
		in.Source, in.Rev = "path:"+p.Folders[0], ""
	}
	for _, skill := range p.skills {
		in.Skills = append(in.Skills, installedSkill(skill))
	}
	if p.outputs == nil {
		return in, nil
	}
	entry, err := s.bundleOf(p).store(ctx, s.Store)
	in.Entry = string(entry)
	for _, tool := range c.Tools {
		in.Tools = append(in.Tools, p.outputs[tool].Path)
	}
	if err != nil || c.Native == nil {
		return in, err
	}
	files, err := os.ReadDir(p.outputs[c.Native.Dir].Path)
	for _, file := range files {
		in.NativeFiles = append(in.NativeFiles, file.Name())
	}
	in.NativeIDs = c.Native.IDs
	return in, err
}

// declared lists all that the plugin asks for, met or not.
func (s *Set) declared(p *plugin) schema.Needs {
	return DeclaredNeeds(p.Contract, p.skills, s.Builder.RuntimeNeeds(p.request), sortedKeys(p.commands))
}

// DeclaredNeeds merges what a contract, its skills and its packages ask for, less the plugin's own commands.
func DeclaredNeeds(c *schema.Contract, skills []schema.Skill, packages []build.Need, own []string) schema.Needs {
	needs := schema.Needs{
		StateDirs:   append([]string{}, c.Needs.StateDirs...),
		RequiredEnv: append([]string{}, c.Needs.RequiredEnv...),
		Commands:    append([]string{}, c.Needs.Commands...),
	}
	for _, skill := range skills {
		needs.RequiredEnv = append(needs.RequiredEnv, skill.Meta.Env...)
		needs.Commands = append(needs.Commands, skill.Meta.Bins...)
	}
	for _, need := range packages {
		needs.Commands = append(needs.Commands, need.Commands[:min(1, len(need.Commands))]...)
	}
	slices.Sort(needs.RequiredEnv)
	slices.Sort(needs.Commands)
	needs.RequiredEnv = slices.Compact(needs.RequiredEnv)
	needs.Commands = slices.DeleteFunc(slices.Compact(needs.Commands), func(name string) bool { return slices.Contains(own, name) })
	return needs
}

// lay adds one plugin to the generation, with the outward paths that no host decides.
func (s *Set) lay(spec *generations.Spec, p *plugin, in schema.Installed) error {
	var errs []error
	inside := map[string]string{"extensions/" + in.Name: in.Entry}
	for _, skill := range in.Skills {
		inside["skills/"+skill.Folder] = in.Entry + "/skills/" + skill.Folder
	}
	for _, name := range in.Commands {
		inside["bin/"+name] = in.Entry + "/bin/" + name
		errs = append(errs, s.link(spec, filepath.Join(s.binDir, name), "bin/"+name))
	}
	if in.NativeIDs != nil {
		inside["native/"+in.Name] = strings.TrimPrefix(p.outputs[p.Contract.Native.Dir].Path, s.Store.Dir()+"/")
	}
	if in.Entry != "" {
		maps.Copy(spec.Tree, inside)
	}

	dirs := s.stateDirs(p)
	if p.settings != nil && len(dirs) > 0 {
		errs = append(errs, s.link(spec, filepath.Join(dirs[0], "config.json"), "extensions/"+in.Name+"/config/config.json"))
	}
	for _, skill := range p.skills {
		for _, w := range s.writables(p, skill) {
			dirs = append(dirs, filepath.Dir(w.Target))
		}
	}
	spec.StateDirs = append(spec.StateDirs, dirs...)
	return errors.Join(errs...)
}

func (s *Set) link(spec *generations.Spec, path, target string) error {
	if other, taken := spec.Links[path]; taken && other != target {
		return schema.Errorf("%s is wanted for both %s and %s", s.tilde(path), other, target).At(schema.Pos{File: s.Config.Path}).
			Fixf("Disable one of the plugins, or give the hosts and bin_dir folders of their own.")
	}
	spec.Links[path] = target
	return nil
}

// checkNesting refuses a state dir at or under one of our links, where it would lie in the store.
func (s *Set) checkNesting(out generations.Outward) error {
	for _, state := range out.StateDirs {
		for dir := state; len(dir) > 1; dir = filepath.Dir(dir) {
			if _, linked := out.Links[dir]; linked {
				return schema.Errorf("the state dir %s lies in %s, which clawd installs", s.tilde(state), s.tilde(dir)).
					Fixf("Ask the plugin's author to keep its data elsewhere, and use `writable` for a skill's own files.")
			}
		}
	}
	return nil
}

// checkOwnFolders refuses a link in the place of a plugin's own source, which --backup would move away.
func (s *Set) checkOwnFolders(out generations.Outward) error {
	var errs []error
	for _, p := range s.plugins {
		for _, dir := range p.Folders {
			if _, linked := out.Links[dir]; linked {
				errs = append(errs, p.errorf("source", "would be installed over its own source, %s", s.tilde(dir)).
					Fixf("Keep the source in a folder that the host does not read, or set skills_dir in the host's block."))
			}
		}
	}
	return errors.Join(errs...)
}

// LeftOut returns the note about links that a plugin's skills lost, or "".
func LeftOut(st *store.Store, in schema.Installed) string {
	list, err := os.ReadFile(filepath.Join(st.Path(store.Entry(in.Entry)), leftOutName))
	if in.Entry == "" || err != nil {
		return ""
	}
	return "left out links that dangle or leave the repo: " + string(list)
}

// SourceOf returns a plugin's source as the user knows it.
func SourceOf(cfg *schema.PluginConfig) string {
	if cfg.FirstParty {
		return "first_party"
	}
	return cfg.Source.Raw
}

// RevOf returns the commit of a pin, or its npm version.
func RevOf(pin schema.Pin) string {
	if pin.Rev == "" && pin.NPM != nil {
		return pin.NPM.Version
	}
	return pin.Rev
}
