package contract

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"clawd/schema"
)

// readConvention reads a plugin from the layout of its tree.
func (r *reader) readConvention() error {
	c := r.c
	c.Origin = "convention"
	listed, hasManifest := r.readAgentManifest()
	if !r.opt.SkillsOnly {
		if err := r.readCode(); err != nil {
			return err
		}
	}
	if err := r.addSkills(r.conventionalSkills(listed, hasManifest)); err != nil {
		return err
	}
	if len(c.Skills)+len(c.Bin)+len(c.Tools) > 0 || c.Native != nil || r.opt.SkillsOnly {
		return nil
	}
	return schema.Errorf("the source has nothing to install").
		Detailf("%s", strings.Join(append([]string{"It has no plugin.json, flake contract, SKILL.md, command, tool file or host manifest."}, c.Notes...), "\n")).
		Fixf("If the plugin is in a folder of the repository, add ?dir=folder to the source.")
}

// readAgentManifest takes the name from a Claude or Agent Plugins manifest, and
// returns the skill paths that it lists. Being another tool's, it is never an error.
func (r *reader) readAgentManifest() (skills []string, ok bool) {
	for _, name := range []string{".claude-plugin/plugin.json", schema.ManifestName, ".plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"} {
		var manifest struct{ Name, Version, Description, Skills, ID any }
		file := join(r.dir, name)
		if !r.present(file) || r.decode(file, &manifest) != nil || manifest.ID != nil || schema.CheckName("", asString(manifest.Name)) != nil {
			continue
		}
		r.c.Name, r.c.Version, r.c.Description = asString(manifest.Name), asString(manifest.Version), asString(manifest.Description)
		return asStrings(manifest.Skills), true
	}
	return nil, false
}

func (r *reader) conventionalSkills(listed []string, hasManifest bool) (all []found) {
	rootName := cmp.Or(r.opt.Name, r.c.Name)
	if r.c.Name != "" && hasManifest {
		rootName = r.c.Name
	}
	add := func(dir string) {
		more, notes := r.discover(dir, rootName)
		all, r.c.Notes = append(all, more...), append(r.c.Notes, notes...)
	}
	usual := hasManifest // what a manifest lists adds to skills/, unless it picks from it
	for _, written := range slices.Compact(slices.Sorted(slices.Values(listed))) {
		rel, ok := schema.LocalPath(written)
		if strings.EqualFold(path.Base(rel), schema.SkillFile) {
			rel = path.Dir(rel)
		}
		if !ok || !r.is(isDir, join(r.dir, rel)) {
			r.note("left out " + written + ": the manifest lists it, and the source has no such folder")
			continue
		}
		_, picks := below("skills", rel)
		usual = usual && !picks
		add(join(r.dir, rel))
	}
	if usual && r.is(isDir, join(r.dir, "skills")) {
		add(join(r.dir, "skills"))
	}
	if all == nil {
		add(r.dir)
	} else {
		all, _ = choose(r.dir, all)
	}
	for _, h := range r.holes {
		if rel, inside := below(r.dir, h.Path); inside && h.Kind != "lfs" && (all == nil || strings.Contains(rel, "skills")) {
			r.note(describeHole(h) + ": any skills in it are left out")
		}
	}
	return all
}

// readCode adds the project's own commands, its native manifest, and tool files.
func (r *reader) readCode() error {
	pkg, err := r.readPackage(r.dir)
	if err != nil {
		return err
	}
	projects, err := r.projects(&schema.Build{}, nil)
	if err != nil {
		return err
	}
	if len(pkg.bins()) > 0 || len(entryPoints(pkg)) > 0 || r.opt.Published {
		r.c.Version, r.c.Description = cmp.Or(r.c.Version, asString(pkg.Version)), cmp.Or(r.c.Description, asString(pkg.Description))
	}
	for _, p := range slices.Backward(projects) {
		if len(p.commands) > 0 {
			built, err := p.add(p.commands, &schema.Build{})
			if err != nil {
				return err
			}
			maps.Copy(r.c.Bin, built)
		}
	}
	if err := r.readNative(pkg); err != nil || r.c.Native != nil || len(entryPoints(pkg)) > 0 {
		return err // an extension exports a register of its own
	}
	for _, file := range slices.Concat(r.toolFiles(r.dir), r.toolFiles(join(r.dir, "tools"))) {
		if err := r.addTools(file); err != nil {
			return err
		}
	}
	return nil
}
