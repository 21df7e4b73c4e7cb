package hosts

import (
	"cmp"
	"fmt"
	"slices"

	"clawd/schema"
)

// base is a host that gets its skills as links and has no settings. The kinds build on it.
type base struct {
	*site
	block   schema.HostConfig
	state   string
	configs []string // where the host's config may be, in its order of preference
	err     error    // why its settings could not be read

	skillsDirs []string
	// rankings has, for each of the host's agents, the folders that it takes skills from, best first.
	rankings [][]skillRoot
}

func (b *base) Kind() string { return b.block.Kind }

func (b *base) String() string {
	return fmt.Sprintf("%s (%s)", b.Kind(), schema.Tilde(cmp.Or(b.project, b.state), b.Home))
}

func (b *base) Supplies(string, schema.SkillMeta) bool { return false }

func (b *base) EnvFile() string { return "" }

func (b *base) ServicePath() []string { return nil }

func (b *base) Layout(plugins []schema.Installed) (Layout, error) {
	if b.err != nil {
		return Layout{}, b.err
	}
	layout := Layout{Links: map[string]string{}}
	for _, dir := range b.skillsDirs {
		for _, plugin := range plugins {
			for _, skill := range plugin.Skills {
				layout.Links[dir+"/"+skill.Folder] = "skills/" + skill.Folder
			}
		}
	}
	return layout, nil
}

// placeSkills chooses the folders that get the skills: the block's skills_dir,
// else the one inside a project, else the user's.
func (b *base) placeSkills(inProject string, user ...string) {
	dirs := user
	if b.block.SkillsDir != "" {
		dirs = []string{b.block.SkillsDir}
	} else if b.project != "" {
		dirs = []string{b.project + "/" + inProject}
	}
	for _, dir := range dirs {
		if dir = b.shared(dir); !slices.Contains(b.skillsDirs, dir) {
			b.skillsDirs = append(b.skillsDirs, dir)
		}
	}
}
