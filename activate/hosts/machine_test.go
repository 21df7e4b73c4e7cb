package hosts_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clawd/activate/hosts"
	"clawd/schema"
	"clawd/schema/testkit"
)

// machine is a scratch home, with just enough of a profile to try layouts on.
type machine struct {
	*testing.T
	hosts.Env
	variables   map[string]string
	generations int
	outward     []string
}

func newMachine(t *testing.T, files map[string]string) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	home := filepath.Join(root, "Zoë's home")
	testkit.Must(t, os.Mkdir(home, 0o755))
	m := &machine{T: t, variables: map[string]string{}}
	m.Env = hosts.Env{
		Home: home, System: "x86_64-linux", Getenv: func(name string) string { return m.variables[name] },
		ClawdHome: home + "/.local/share/clawd", Current: home + "/.local/share/clawd/profiles/user/current",
	}
	m.write(files)
	return m
}

func (m *machine) path(rel string) string { return filepath.Join(m.Home, rel) }

func (m *machine) write(files map[string]string) { testkit.Write(m, m.Home, files) }

func (m *machine) config(project bool, blocks ...schema.HostConfig) *schema.Config {
	return &schema.Config{Path: m.path("project/clawd.hcl"), Project: project, Hosts: blocks}
}

func (m *machine) selected(project bool, blocks ...schema.HostConfig) []hosts.Host {
	m.Helper()
	selected, err := hosts.Select(m.config(project, blocks...), m.Env)
	testkit.Must(m, err)
	return selected
}

func (m *machine) host(kind string) hosts.Host {
	m.Helper()
	return m.selected(false, schema.HostConfig{Kind: kind})[0]
}

func (m *machine) layout(host hosts.Host, plugins ...schema.Installed) hosts.Layout {
	m.Helper()
	layout, err := host.Layout(plugins)
	testkit.Must(m, err)
	return layout
}

// links returns the places of a layout's links, relative to the home.
func (m *machine) links(host hosts.Host, plugins ...schema.Installed) []string {
	m.Helper()
	var paths []string
	for path := range m.layout(host, plugins...).Links {
		paths = append(paths, strings.TrimPrefix(path, m.Home+"/"))
	}
	slices.Sort(paths)
	return paths
}

// store puts files in a new store entry, and returns its path.
func (m *machine) store(files map[string]string) string {
	testkit.Must(m, os.MkdirAll(m.ClawdHome+"/store", 0o755))
	dir, err := os.MkdirTemp(m.ClawdHome+"/store", "entry")
	testkit.Must(m, err)
	testkit.Write(m, dir, files)
	return dir
}

// apply makes a generation in which each path of tree links to its value, and switches the hosts to it.
func (m *machine) apply(selected []hosts.Host, tree map[string]string, plugins ...schema.Installed) {
	m.Helper()
	m.generations++
	list, err := json.Marshal(plugins)
	testkit.Must(m, err)
	files := map[string]string{schema.InstalledName: string(list)}
	for path, target := range tree {
		files[path] = "-> " + target
	}
	generation := fmt.Sprint("generations/", m.generations)
	testkit.Write(m, filepath.Join(filepath.Dir(m.Current), generation), files)
	m.replace(m.Current, "-> "+generation)

	outward := map[string]string{}
	for _, host := range selected {
		layout := m.layout(host, plugins...)
		for path, target := range layout.Links {
			outward[path] = "-> " + m.Current + "/" + target
		}
		for path, content := range layout.Copies {
			outward[path] = string(content)
		}
		for _, path := range layout.Nudges {
			outward[path] = generation
		}
	}
	for path, content := range outward {
		if !strings.HasPrefix(content, "-> ") || !slices.Contains(m.outward, path) {
			m.replace(path, content)
		}
	}
	for _, path := range m.outward {
		if _, kept := outward[path]; !kept {
			testkit.Must(m, os.Remove(path))
		}
	}
	m.outward = slices.Collect(maps.Keys(outward))
}

func (m *machine) replace(path, content string) {
	testkit.Write(m, filepath.Dir(path), map[string]string{".new": content})
	testkit.Must(m, os.Rename(filepath.Dir(path)+"/.new", path))
}

func skillText(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nUse it well.\n", name, description)
}

// padel is a plugin whose skill's name differs from its folder.
func padel() schema.Installed {
	return schema.Installed{Name: "padel", Commands: []string{"padel"}, Skills: []schema.InstalledSkill{{Folder: "padel", Name: "courts"}}}
}

// padelTree stores the files of padel, whose skill needs its command.
func (m *machine) padelTree(description string) map[string]string {
	entry := m.store(map[string]string{
		"plugin.json":           `{"name": "padel"}`,
		"bin/padel":             "#!/bin/sh\necho " + description,
		"skills/padel/SKILL.md": skillText("courts", description+"\nmetadata: {\"clawdbot\": {\"requires\": {\"bins\": [\"padel\"]}}}"),
	})
	m.write(map[string]string{".local/bin/padel": "-> " + m.Current + "/bin/padel"})
	return map[string]string{"extensions/padel": entry, "skills/padel": entry + "/skills/padel", "bin/padel": entry + "/bin/padel"}
}

func same[T comparable](t testing.TB, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func contains(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is not in: %v", part, got)
		}
	}
}
