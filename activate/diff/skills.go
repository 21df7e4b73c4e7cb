package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"clawd/generations/tree"
	"clawd/schema"
)

// ReadSkills finds which skills' files differ and, if patch is set, how.
func (c *Change) ReadSkills(patch bool) error {
	all := map[string]string{}
	maps.Copy(all, c.Old.Skills)
	maps.Copy(all, c.New.Skills)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		oldDir, inOld := c.Old.Skills[name]
		newDir, inNew := c.New.Skills[name]
		if inOld && oldDir == "" || inNew && newDir == "" || !patch && inOld != inNew {
			continue
		}
		before, err := files(c.Old.SkillRoot, oldDir)
		if err != nil {
			return err
		}
		after, err := files(c.New.SkillRoot, newDir)
		if err != nil {
			return err
		}
		changed, err := compareFiles(&text, path.Join(c.Name, name), before, after, patch)
		if err != nil {
			return err
		}
		if changed && inOld && inNew {
			c.Skills.Changed = append(c.Skills.Changed, name)
		}
	}
	c.Patch = text.String()
	return nil
}

// files maps each file of a skill to where its content is. Links are followed as
// an install follows them: inside root, and nowhere else.
func files(root, dir string) (map[string]string, error) {
	found := map[string]string{}
	if dir == "" {
		return found, nil
	}
	root = cmp.Or(root, dir)
	var walk func(dir, as string, trail []string) error
	walk = func(dir, as string, trail []string) error {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			file, isDir := filepath.Join(dir, entry.Name()), entry.IsDir()
			if entry.Type() == fs.ModeSymlink {
				if file, err = tree.Resolve(root, strings.TrimPrefix(file, root+"/")); err != nil {
					continue
				}
				info, err := os.Stat(file)
				isDir = err == nil && info.IsDir()
			}
			switch name := path.Join(as, entry.Name()); {
			case len(found)+len(trail) > schema.MaxTreeFiles:
				return schema.Errorf("%s has more than %d files", dir, schema.MaxTreeFiles)
			case !isDir:
				found[name] = file
			case !slices.Contains(trail, file):
				found[name+"/"] = "" // counts towards the limit
				if err := walk(file, name, append(trail, file)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	err := walk(dir, "", []string{dir})
	maps.DeleteFunc(found, func(_, file string) bool { return file == "" })
	return found, err
}

func compareFiles(out *strings.Builder, skill string, before, after map[string]string, patch bool) (changed bool, err error) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		oldText, err := content(before[name])
		if err != nil {
			return false, err
		}
		newText, err := content(after[name])
		if err != nil {
			return false, err
		}
		if (before[name] == "") == (after[name] == "") && oldText == newText {
			continue
		}
		if changed = true; !patch {
			break
		}
		label := func(side, file string) string {
			if file == "" {
				return "/dev/null"
			}
			return path.Join(side, skill, name)
		}
		out.WriteString(udiff.Unified(label("a", before[name]), label("b", after[name]), oldText, newText))
	}
	return changed, nil
}

// content returns a file's text, or one line that stands for a large or binary file.
func content(file string) (string, error) {
	if file == "" {
		return "", nil
	}
	if data, err := schema.ReadFile(file); err == nil {
		if text := schema.Text(data); bytes.IndexByte(text, 0) < 0 {
			return string(text), nil
		}
	}
	hash, err := tree.Hash(file)
	return fmt.Sprintf("(binary or large file, %s)\n", hash), err
}
