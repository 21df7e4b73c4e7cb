package activate

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/system"
	"clawd/generations/disk"
	"clawd/generations/tree"
	"clawd/resolve"
	"clawd/schema"
)

// mergeSettings lays the user's settings over the plugin's defaults and checks them against its schema.
func (s *Set) mergeSettings(p *plugin) error {
	c := p.Contract
	if c.Defaults == "" && p.Config.Settings == nil && (c.SettingsSchema == "" || len(c.Needs.StateDirs) == 0) {
		return nil
	}
	defaults, errDefaults := s.readTree(c.Defaults)
	schemaText, errSchema := s.readTree(c.SettingsSchema)
	err := errors.Join(errDefaults, errSchema)
	if err == nil {
		p.settings, err = schema.MergeSettings(defaults, schemaText, p.Config.Settings,
			schema.Pos{File: "config/defaults.json"}, schema.Pos{File: "config/schema.json"}, p.Config.PosOf("settings"))
	}
	if err != nil {
		return resolve.Blame(p.Config, "settings", err)
	}
	if p.Config.Settings != nil && len(c.Needs.StateDirs) == 0 {
		return p.errorf("settings", "has no state dir in which to put its settings").
			Fixf("Take settings out of this block, or ask the plugin's author to declare needs.stateDirs.")
	}
	return nil
}

func (s *Set) readTree(file schema.Path) ([]byte, error) {
	if file == "" {
		return nil, nil
	}
	real, err := s.Store.Real(file)
	if err != nil {
		return nil, err
	}
	return schema.ReadFile(real)
}

func (s *Set) stateDirs(p *plugin) []string {
	dirs := make([]string, len(p.Contract.Needs.StateDirs))
	for i, dir := range p.Contract.Needs.StateDirs {
		dirs[i] = filepath.Join(s.Env.Home, dir)
	}
	return dirs
}

func (s *Set) checkStateDirs(p *plugin) error {
	for _, dir := range s.stateDirs(p) {
		if system.Within(dir, s.Env.ClawdHome) {
			return p.errorf("source", "wants the state dir %s, which is clawd's own", s.tilde(dir)).
				Fixf("Ask the plugin's author to choose another folder.")
		}
	}
	return nil
}

// writable is a path in a skill that is a link into a state dir.
type writable struct {
	Rel    string // in the skill
	Target string
	isDir  bool // if the skill does not ship it
}

// writables returns those of a skill. A path that begins with the folder of one
// of the plugin's skills is for that skill alone; any other is for each.
func (s *Set) writables(p *plugin, skill schema.Skill) []writable {
	var all []writable
	for _, given := range p.Config.Writable {
		rel := path.Clean(given)
		if first, rest, nested := strings.Cut(rel, "/"); nested && p.hasSkill(first) {
			if first != skill.Folder {
				continue
			}
			rel = rest
		}
		base := strings.TrimPrefix(path.Base(rel), ".")
		all = append(all, writable{
			Rel:    rel,
			Target: filepath.Join(s.dataDir(p), skill.Folder, rel),
			isDir:  strings.HasSuffix(given, "/") || path.Ext(base) == "" && path.Base(rel) != ".env",
		})
	}
	return slices.DeleteFunc(slices.Clone(all), func(w writable) bool { // its folder's link covers it
		return slices.ContainsFunc(all, func(other writable) bool { return strings.HasPrefix(w.Rel, other.Rel+"/") })
	})
}

// checkWritable refuses a path that would not do what it seems to.
func (s *Set) checkWritable(p *plugin) error {
	for _, skill := range p.skills {
		for _, w := range s.writables(p, skill) {
			switch {
			case strings.EqualFold(w.Rel, schema.SkillFile):
				return p.errorf("writable", "cannot have a writable %s: no update or rollback would reach it", schema.SkillFile).
					Fixf("Take it out of writable. To edit the skill, use a checkout as its source.")
			case strings.Contains(w.Rel, "*"):
				return p.errorf("writable", "has the pattern %q in writable, which takes only paths", w.Rel).
					Fixf("Name each file, or the folder that holds them.")
			}
		}
	}
	return nil
}

// dataDir does not depend on the contract, so that no upgrade can move it.
func (s *Set) dataDir(p *plugin) string {
	if s.Config.Project {
		return filepath.Join(s.Env.Home, ".local", "state", "clawd", filepath.Base(filepath.Dir(s.Env.Current)), p.name)
	}
	return filepath.Join(s.Env.Home, ".local", "state", "clawd", p.name)
}

func (p *plugin) hasSkill(folder string) bool {
	if p.folderSet == nil {
		p.folderSet = map[string]bool{}
		for _, skill := range p.Contract.Skills {
			p.folderSet[skill.Folder] = true
		}
	}
	return p.folderSet[folder]
}

// Seed gives each writable path that does not exist yet what its skill ships
// there. It comes after the switch, and a later run finishes one that was cut off.
func (s *Set) Seed() error {
	for _, p := range s.plugins {
		for _, skill := range p.skills {
			for _, w := range s.writables(p, skill) {
				s.paths.watch(w.Target)
				root, rel := s.skillSource(p, skill)
				if err := seed(w, root, path.Join(rel, w.Rel)); err != nil {
					return resolve.Blame(p.Config, "writable", err)
				}
			}
		}
	}
	return nil
}

func seed(w writable, root, rel string) error {
	staging := w.Target + ".clawd-seed"
	if err := disk.RemoveAll(staging); err != nil || disk.Exists(w.Target) {
		return err
	}
	if _, err := tree.Resolve(root, rel); err != nil {
		if w.isDir {
			return disk.Mkdir(w.Target, 0o700)
		}
		return nil // the skill creates the file by writing through the link
	}
	_, err := tree.NewScratchWriter(staging).Copy("data", root, rel, tree.CopyOptions{Follow: true})
	if err == nil {
		err = disk.SyncFS(staging) // or a power cut could leave empty files that pass for the user's
	}
	if err == nil {
		err = disk.Rename(filepath.Join(staging, "data"), w.Target)
	}
	return errors.Join(err, disk.RemoveAll(staging))
}
