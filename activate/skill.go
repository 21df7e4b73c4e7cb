package activate

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"clawd/generations/tree"
	"clawd/schema"
)

func installedSkill(skill schema.Skill) schema.InstalledSkill {
	return schema.InstalledSkill{Folder: skill.Folder, Name: cmp.Or(skill.Meta.Name, skill.Folder)}
}

// write copies a skill into its bundle, and returns the links that it left out.
func (s bundledSkill) write(w *tree.Writer) ([]string, error) {
	source, err := tree.Resolve(s.Root, path.Join(s.Rel, s.File))
	if err != nil {
		return nil, err
	}
	text, err := schema.ReadFile(source)
	if err != nil {
		return nil, err
	}
	text, err = schema.InstallableSkill(text, s.Folder,
		func(name string) bool { return slices.Contains(s.DropEnv, name) },
		func(name string) bool { return slices.Contains(s.DropBins, name) })
	if err != nil {
		return nil, fmt.Errorf("skill %s: %w", s.Folder, err)
	}

	links := map[string]string{}
	if s.Modules != "" {
		links["node_modules"] = s.Modules
	}
	for _, path := range s.Writable {
		links[path.Rel] = path.Target
	}
	dest, renamed := "skills/"+s.Folder, s.File != schema.SkillFile
	leftOut, err := w.Copy(dest, s.Root, s.Rel, tree.CopyOptions{
		Follow:  true,
		Replace: map[string][]byte{schema.SkillFile: text},
		Skip:    func(rel string) bool { return links[rel] != "" || renamed && rel == s.File },
	})
	if err != nil {
		return nil, fmt.Errorf("skill %s: %w", s.Folder, err)
	}
	if renamed {
		if err := w.Bytes(dest+"/"+schema.SkillFile, false, text); err != nil {
			return nil, err
		}
	}
	for _, rel := range sortedKeys(links) {
		if err := w.Link(dest+"/"+rel, links[rel]); err != nil {
			return nil, err
		}
	}
	return leftOut, nil
}
