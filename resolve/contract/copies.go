package contract

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"clawd/schema"
)

// rank says how likely a place is to hold the original of a skill, and not a copy or a sample.
type rank int

const (
	inSkills rank = iota
	inView
	forAnyAgent
	forOneAgent
	sample
)

func rankOf(rel string) rank {
	parts := strings.Split(rel, "/")
	place := inView
	for i, part := range parts {
		switch {
		case part == "skills" && (i == 0 || place > inView): // what follows are categories and skills
			if i == 0 {
				return inSkills
			}
			return place
		case i > 0 && parts[i-1] == "skills":
		case slices.Contains([]string{"template", "templates", "example", "examples", "samples", "test", "tests", "__tests__"}, part):
			return sample
		case i == 0 && (part == ".agents" || part == ".claude"):
			place = forAnyAgent
		case part != "." && part[0] == '.':
			place = forOneAgent
		}
	}
	return place
}

// choose keeps one of each skill that a tree has several copies of, and leaves
// out samples unless there is nothing else. The result is sorted by folder.
func choose(start string, all []found) (kept []found, notes []string) {
	ranks := make(map[string]rank, len(all))
	for _, s := range all {
		rel, _ := below(start, s.named)
		ranks[s.named] = rankOf(rel)
		if path.Base(start) == "skills" {
			ranks[s.named] = inSkills
		}
	}
	slices.SortStableFunc(all, func(a, b found) int {
		return cmp.Or(cmp.Compare(ranks[a.named], ranks[b.named]), cmp.Compare(strings.Count(a.named, "/"), strings.Count(b.named, "/")))
	})
	byName, byFolder := map[string]found{}, map[string]found{}
	for _, s := range all {
		place, folder := ranks[s.named], strings.ToLower(s.skill.Folder)
		namesake, nameTaken := byName[s.skill.Meta.Name]
		_, folderTaken := byFolder[folder]
		switch {
		case place == sample && ranks[all[0].named] != sample:
			notes = append(notes, fmt.Sprintf("left out %s: it looks like a sample", s.named))
			continue
		case place >= forAnyAgent && nameTaken:
			continue
		case nameTaken && (folderTaken || ranks[namesake.named] != place):
			notes = append(notes, fmt.Sprintf("left out %s: %s has the same name", s.named, namesake.named))
			continue
		case folderTaken && schema.CheckName("", s.skill.Meta.Name) == nil:
			s.skill.Folder, folder = s.skill.Meta.Name, strings.ToLower(s.skill.Meta.Name)
		}
		if other, taken := byFolder[folder]; taken {
			notes = append(notes, fmt.Sprintf("left out %s: %s has the same folder name", s.named, other.named))
			continue
		}
		byName[s.skill.Meta.Name], byFolder[folder] = s, s
		kept = append(kept, s)
	}
	slices.SortFunc(kept, func(a, b found) int { return strings.Compare(a.skill.Folder, b.skill.Folder) })
	return kept, notes
}
