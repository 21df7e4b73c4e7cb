package contract

import (
	"cmp"
	"path"
	"strings"

	"clawd/schema"
)

// found is a folder with a SKILL.md.
type found struct {
	named string // the path that led to it
	dir   string // the same, with links followed
	skill schema.Skill
}

// ReadSkills reads the skill at root/rel on disk, or the skills below it. as is the Path of root/rel.
func ReadSkills(root, rel string, as schema.Path) ([]schema.Skill, error) {
	rel = path.Clean(rel)
	all, _, err := newFiles(root, as).skillsAt(rel, "")
	if err != nil {
		return nil, err
	}
	skills := make([]schema.Skill, len(all))
	for i, s := range all {
		inner, _ := below(rel, s.named)
		skills[i] = s.skill
		skills[i].Dir = as.Join(inner)
	}
	return skills, nil
}

// skillsAt reads a path that a contract names: a skill, its SKILL.md, or a folder of skills.
// rootName is the folder name for a skill that is the whole tree.
func (f *files) skillsAt(rel, rootName string) (all []found, notes []string, err error) {
	if strings.EqualFold(path.Base(rel), schema.SkillFile) && f.is(isFile, rel) {
		rel = path.Dir(rel)
	}
	if _, err := f.folder(rel); err != nil {
		return nil, nil, err
	}
	if all, notes = f.discover(rel, rootName); all == nil {
		err = cmp.Or[error](f.hole(rel), schema.Errorf("%s has no %s", rel, schema.SkillFile).Fixf("Name a skill's folder, or a folder of them."))
	}
	return all, notes, err
}

// discover finds the skills in and below a folder. It does not look inside a
// skill, and visits each folder once, by its own path before any link to it.
func (f *files) discover(start, rootName string) (all []found, notes []string) {
	top, _, _ := f.resolve(start)
	visited := map[string]bool{}
	queue := []string{start}
	var visit func(named, dir string)
	visit = func(named, dir string) {
		if visited[dir] {
			return
		}
		visited[dir] = true
		if file := f.skillFile(dir); file != "" {
			all = append(all, found{named, dir, f.readSkill(named, dir, file, rootName)})
			return
		}
		for _, entry := range f.list(dir) {
			switch name := entry.Name(); {
			case neverHoldsSkills(name) && path.Base(dir) != "skills", name == "node_modules":
			case entry.IsDir():
				visit(join(named, name), join(dir, name))
			case kindOf(entry.Type()) == isLink:
				queue = append(queue, join(named, name))
			}
		}
	}
	for len(queue) > 0 {
		named := queue[0]
		queue = queue[1:]
		dir, k, err := f.resolve(named)
		if _, encloses := below(dir, top); k == isDir && (named == start || !encloses) {
			visit(named, dir)
		} else if err != nil && path.Base(path.Dir(named)) == "skills" {
			notes = append(notes, "left out "+named+": the link dangles or leaves the source")
		}
	}
	all, more := choose(start, all)
	return all, append(notes, more...)
}

func neverHoldsSkills(name string) bool {
	switch name {
	case ".git", "testdata", "vendor", "fixtures", "__fixtures__", "test-fixtures", ".venv", "venv", "site-packages", "__pycache__":
		return true
	}
	return false
}

// skillFile returns the name of a folder's SKILL.md in whatever letter case it has, or "".
func (f *files) skillFile(dir string) string {
	for _, entry := range f.list(dir) { // capitals sort first
		if strings.EqualFold(entry.Name(), schema.SkillFile) && !entry.IsDir() {
			return entry.Name()
		}
	}
	return ""
}

func (f *files) readSkill(named, dir, file, rootName string) schema.Skill {
	skill := schema.Skill{Dir: f.path(dir), Folder: path.Base(named), File: file}
	pos := schema.Pos{File: join(dir, file)}
	text, err := f.text(pos.File)
	if err == nil {
		skill.Meta, err = schema.ParseSkill(pos, text)
	}
	if named == "." {
		skill.Folder = rootName
	}
	// A hidden folder, such as .claude, would hide the skill from the hosts too.
	if schema.CheckName("", skill.Folder) != nil && schema.CheckName("", skill.Meta.Name) == nil {
		skill.Folder = skill.Meta.Name
	}
	skill.Meta.Name = cmp.Or(skill.Meta.Name, skill.Folder)
	if err = cmp.Or(err, schema.CheckName("skill folder", skill.Folder), f.holeBehind(dir, map[string]bool{})); err != nil {
		skill.Problem = schema.Problems(placed(err, func() schema.Pos { return pos }))[0]
	}
	return skill
}

// addSkills adds skills to the contract, each once, with their npm dependencies.
// It comes after the commands, whose package a skill in the same folder shares.
func (r *reader) addSkills(all []found) error {
	byFolder := map[string]found{}
	for _, s := range all {
		folder := strings.ToLower(s.skill.Folder)
		if other, taken := byFolder[folder]; taken && other.skill.Dir != s.skill.Dir {
			return schema.Errorf("the skills %s and %s have the same folder name", other.named, s.named).Fixf("Rename one of the folders.")
		} else if taken {
			continue
		}
		byFolder[folder] = s
		if s.skill.Problem == nil && s.skill.Dir == r.path(s.dir) {
			var err error
			if s.skill.Modules, err = r.skillModules(s.dir); err != nil {
				s.skill.Problem = schema.Problems(err)[0]
			}
		}
		r.c.Skills = append(r.c.Skills, s.skill)
	}
	return nil
}
