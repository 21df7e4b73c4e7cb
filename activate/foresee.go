package activate

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"clawd/schema"
)

// mayYetProvide reports whether a package that is not built could turn out to
// have one of the commands. If none could, the need is refused before any
// build; if one could, it is checked again after the build.
func (s *Set) mayYetProvide(asker *plugin, commands []string) bool {
	for _, p := range s.plugins {
		if !p.hasUnknownCommands() {
			continue
		}
		if p.clues == nil {
			p.clues = s.gatherClues(p)
		}
		for _, name := range commands {
			if p.Config.Commands.Selects(name) && p.clues.suggest(p, name, p == asker) {
				return true
			}
		}
	}
	return false
}

// clues is every place where a command that a build will make could get its name.
type clues struct {
	text   string // the recipes, the names of the source's files, and its build manifests
	opaque bool   // some content cannot be seen before it is fetched or built
}

func (c *clues) suggest(p *plugin, name string, own bool) bool {
	asked := slices.ContainsFunc(p.skills, func(skill schema.Skill) bool { return slices.Contains(skill.Meta.Bins, name) })
	return strings.Contains(c.text, name) || c.opaque && (own || asked)
}

func (s *Set) gatherClues(p *plugin) *clues {
	c := &clues{}
	var text strings.Builder
	for _, recipe := range p.Contract.Recipes {
		if recipe.System != nil {
			continue // a need, however it is named
		}
		c.opaque = c.opaque || recipe.Download != nil || recipe.Checkout != nil || recipe.Nix != nil
		_ = json.NewEncoder(&text).Encode(recipe) // a recipe always encodes
		if recipe.Phases == nil {
			continue
		}
		dir, err := s.Store.Real(recipe.Phases.Src)
		if err != nil {
			continue
		}
		_ = fs.WalkDir(os.DirFS(dir), ".", func(rel string, _ fs.DirEntry, _ error) error { // what cannot be read is no clue
			text.WriteString(path.Base(rel) + "\n")
			switch path.Base(rel) {
			case "go.mod", "Cargo.toml", "package.json", "Makefile":
				data, _ := schema.ReadFile(path.Join(dir, rel))
				text.Write(data)
			}
			return nil
		})
	}
	c.text = text.String()
	return c
}
