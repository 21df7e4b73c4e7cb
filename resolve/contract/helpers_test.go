package contract_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clawd/generations/store"
	"clawd/resolve/contract"
	"clawd/schema"
	"clawd/schema/testkit"
)

type files = map[string]string

// source is a tree to read, with the options that a test changes.
type source struct {
	files files
	dir   string
	holes []store.Hole
	opt   contract.Options
}

func (s source) read(t *testing.T) (*store.Store, *schema.Contract, error) {
	t.Helper()
	st, err := store.Open(t.Context(), t.TempDir(), store.Options{})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = st.Close() })
	entry := store.Name("src", "1")
	_, err = st.Build(t.Context(), entry, func(dir string) (store.Info, error) {
		testkit.Write(t, dir, s.files)
		return store.Info{Holes: s.holes}, nil
	})
	testkit.Must(t, err)
	s.opt.Store, s.opt.System, s.opt.Name = st, "x86_64-linux", "repo"
	c, err := contract.Read(t.Context(), schema.TreePath(string(entry)).Join(s.dir), s.opt)
	return st, c, err
}

func (s source) mustRead(t *testing.T) *schema.Contract {
	t.Helper()
	_, c, err := s.read(t)
	testkit.Must(t, err)
	return c
}

// skills returns a tree with a SKILL.md in each "folder" or "folder=name", and the other files.
func skills(folders string, others ...files) files {
	all := files{}
	for word := range strings.FieldsSeq(folders) {
		dir, name, named := strings.Cut(word, "=")
		if !named {
			name = dir[strings.LastIndex(dir, "/")+1:]
		}
		all[dir+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: A skill.\n---\n", name)
	}
	for _, other := range others {
		maps.Copy(all, other)
	}
	return all
}

// short returns a value as JSON, with paths in the tree from "." and <out> for any output.
func short(v any) string {
	data, _ := json.Marshal(v)
	text := regexp.MustCompile(schema.StoreRoot+`[0-9a-f]{32}-src`).ReplaceAllString(string(data), ".")
	return strings.ReplaceAll(regexp.MustCompile(schema.OutRoot+`[0-9a-f]{32}`).ReplaceAllString(text, "<out>"), `"`, "")
}

func skillsOf(c *schema.Contract) string {
	var all []string
	for _, skill := range c.Skills {
		all = append(all, skill.Folder+"="+short(skill.Dir))
	}
	return strings.Join(all, " ")
}

// recipeOf returns the recipe of the first command.
func recipeOf(c *schema.Contract) schema.Recipe {
	id, _, _ := c.Bin[slices.Min(slices.Collect(maps.Keys(c.Bin)))].Out()
	return c.Recipes[id]
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
