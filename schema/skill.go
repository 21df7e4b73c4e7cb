package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

const maxDescriptionRunes = 300 // of one that clawd takes from the text

// ParseSkill reads a SKILL.md's frontmatter. Name is empty if it gives none.
func ParseSkill(pos Pos, text []byte) (SkillMeta, error) {
	f, err := readFrontmatter(pos, text)
	if err != nil {
		return SkillMeta{}, err
	}
	meta := SkillMeta{Name: f.word("name")}
	if hasControl(meta.Name) {
		return SkillMeta{}, Errorf("skill name %q contains a control character", meta.Name).At(f.at(f.get("name").line)).
			Fixf("Choose a name of letters, digits and dashes.")
	}
	for _, block := range f.hostBlocks() {
		requires, _ := block["requires"].(map[string]any)
		meta.Bins = append(meta.Bins, looseList(requires["bins"])...)
		meta.Env = append(meta.Env, looseList(requires["env"])...)
		if meta.AnyBins == nil {
			meta.AnyBins = looseList(requires["anyBins"])
		}
		if meta.OS == nil {
			meta.OS = platforms(block)
		}
		primary, _ := block["primaryEnv"].(string)
		key, _ := block["skillKey"].(string)
		meta.PrimaryEnv, meta.Key = cmp.Or(meta.PrimaryEnv, primary), cmp.Or(meta.Key, key)
	}
	meta.Bins, meta.Env = unique(meta.Bins), unique(meta.Env)
	return meta, nil
}

// SkillFaults lists what InstallableSkill has to repair before every host lists the skill.
func SkillFaults(pos Pos, text []byte) []*Error {
	f, err := readFrontmatter(pos, text)
	if err != nil {
		return Problems(err)
	}
	for _, key := range []string{"name", "description"} {
		if f.word(key) == "" {
			f.fault(1, "the frontmatter has no "+key, "Add a line between the dashes at the top:\n  "+key+": …")
		}
	}
	return f.faults
}

// InstallableSkill returns the installed copy of a SKILL.md: UTF-8, with
// frontmatter that every host parses and lists, and that no longer requires the
// variables and commands for which dropEnv and dropBins, which may be nil, hold.
func InstallableSkill(text []byte, folder string, dropEnv, dropBins func(string) bool) ([]byte, error) {
	f, err := readFrontmatter(Pos{File: folder + "/" + SkillFile}, text)
	if err != nil {
		return nil, err
	}
	if f.word("name") == "" {
		f.set("name", folder)
	}
	if f.word("description") == "" { // the hosts leave out a skill that has none
		f.set("description", cmp.Or(summary(f.body), f.word("name"), folder))
	}
	changed := false
	blocks := f.hostBlocks()
	for _, block := range blocks {
		changed = dropRequirements(block, dropEnv, dropBins) || changed
		if os := platforms(block); !slices.Equal(os, looseList(block["os"])) {
			block["os"], changed = os, true
		}
	}
	metadata, _ := f.get("metadata").value.(map[string]any)
	if len(blocks) > 0 && gates(blocks[0]) { // each host reads the key of its own name
		for _, key := range []string{"openclaw", "clawdbot"} {
			if _, ok := metadata[key].(map[string]any); !ok {
				metadata[key], changed = blocks[0], true
			}
		}
	}
	if changed {
		f.set("metadata", metadata)
	}
	return f.render(), nil
}

func (f *frontmatter) word(key string) string {
	text, _ := f.get(key).value.(string)
	return strings.TrimSpace(text)
}

// hostBlocks returns the metadata under each of the names that the host has had, newest first.
func (f *frontmatter) hostBlocks() (blocks []map[string]any) {
	metadata, _ := f.get("metadata").value.(map[string]any)
	for _, key := range []string{"openclaw", "clawdbot", "moltbot", "clawdis"} {
		if block, ok := metadata[key].(map[string]any); ok {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// gates reports whether a block decides when a host offers the skill, or which settings it gets.
func gates(block map[string]any) bool {
	requires, _ := block["requires"].(map[string]any)
	return len(requires) > 0 || block["os"] != nil || block["primaryEnv"] != nil || block["skillKey"] != nil
}

func dropRequirements(block map[string]any, dropEnv, dropBins func(string) bool) (changed bool) {
	requires, _ := block["requires"].(map[string]any)
	for key, drop := range map[string]func(string) bool{"env": dropEnv, "bins": dropBins, "anyBins": dropBins} {
		names := looseList(requires[key])
		if drop == nil || !slices.ContainsFunc(names, drop) {
			continue
		}
		changed = true
		// One of anyBins is enough, so waiving one waives the list.
		if names = slices.DeleteFunc(names, drop); len(names) == 0 || key == "anyBins" {
			delete(requires, key)
		} else {
			requires[key] = names
		}
	}
	return changed
}

// looseList reads a list, or a string with commas.
func looseList(value any) (names []string) {
	add := func(name string) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	switch v := value.(type) {
	case string:
		for name := range strings.SplitSeq(v, ",") {
			add(name)
		}
	case []any:
		for _, item := range v {
			if object, ok := item.(map[string]any); ok {
				item = object["name"]
			}
			if item != nil {
				add(fmt.Sprint(item))
			}
		}
	}
	return names
}

// platforms returns a block's systems as the hosts spell them.
func platforms(block map[string]any) []string {
	names := looseList(block["os"])
	for i, name := range names {
		switch names[i] = strings.ToLower(name); names[i] {
		case "macos", "mac", "osx":
			names[i] = "darwin"
		case "windows":
			names[i] = "win32"
		}
	}
	return names
}

func unique(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// summary returns the first line of prose in Markdown, or else its first heading.
func summary(body string) string {
	heading, fenced := "", false
	for line := range strings.Lines(body) {
		text := strings.TrimSpace(strings.TrimLeft(line, "#>*-=_ \t"))
		switch {
		case strings.HasPrefix(text, "```"):
			fenced = !fenced
		case fenced || text == "" || strings.ContainsAny(text[:1], "<[!|"):
		case line[0] == '#':
			heading = cmp.Or(heading, text)
		default:
			return fmt.Sprintf("%.*s", maxDescriptionRunes, text)
		}
	}
	return fmt.Sprintf("%.*s", maxDescriptionRunes, heading)
}
