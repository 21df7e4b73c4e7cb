package hosts_test

import (
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"clawd/activate/hosts"
	"clawd/schema"
	"clawd/schema/testkit"
)

// forEachKind runs a test for each built-in kind and for one that has only a skills_dir.
func forEachKind(t *testing.T, test func(m *machine, block func(instance string) schema.HostConfig)) {
	for _, kind := range append(hosts.Kinds(), "goose") {
		t.Run(kind, func(t *testing.T) {
			m := newMachine(t, nil)
			test(m, func(instance string) schema.HostConfig {
				block := schema.HostConfig{Kind: kind}
				if kind == "goose" {
					block.SkillsDir = m.path("project/goose" + instance)
				} else if instance != "" {
					block.StateDir = m.path("." + kind + "-" + instance)
				}
				return block
			})
		})
	}
}

func places(layout hosts.Layout) []string {
	return slices.Concat(slices.Collect(maps.Keys(layout.Links)), slices.Collect(maps.Keys(layout.Copies)), layout.Nudges)
}

func TestEveryKindShowsTheLiveGeneration(t *testing.T) {
	forEachKind(t, func(m *machine, block func(string) schema.HostConfig) {
		host := m.selected(false, block(""))[0]
		contains(m, host, host.Kind()+" (~/")
		first := m.layout(host, padel())
		if len(first.Links)+len(first.Copies) == 0 {
			m.Fatal("the layout is empty")
		}
		for _, version := range []string{"one", "two"} {
			m.apply([]hosts.Host{host}, m.padelTree(version), padel())
			for path, target := range first.Links {
				if strings.HasPrefix(target, "extensions/") {
					path += "/skills/padel"
				}
				contains(m, testkit.Read(m, path, "SKILL.md"), "description: "+version)
			}
			for _, content := range first.Copies {
				contains(m, string(content), m.Current)
			}
		}

		// Its own output changes none of a host's answers.
		again := m.selected(false, block(""))[0]
		if !reflect.DeepEqual(first, m.layout(again, padel())) {
			m.Error("the layout changed once it was in place")
		}
		rivals, err := again.Rivals(padel().Skills)
		testkit.Must(m, err)
		same(m, rivals)
		same(m, m.links(again))
	})
}

func TestEveryKindOnlyReads(t *testing.T) {
	forEachKind(t, func(m *machine, block func(string) schema.HostConfig) {
		m.variables["TOKEN"] = "in the shell alone"
		host := m.selected(false, block(""))[0]
		_, err := host.Rivals(padel().Skills)
		testkit.Must(m, err)
		for _, path := range slices.Concat(places(m.layout(host, padel())), host.Watched()) {
			if path != filepath.Clean(path) || !strings.HasPrefix(path, m.Home+"/") {
				m.Errorf("%s is not a clean path in the home", path)
			}
		}
		if host.Supplies("TOKEN", schema.SkillMeta{Name: "courts", PrimaryEnv: "TOKEN"}) {
			m.Error("a host with no settings supplies a variable")
		}
		if file := host.EnvFile(); file != "" && !slices.Contains(host.Watched(), file) {
			m.Errorf("%s is not watched", file)
		}
		testkit.Must(m, filepath.WalkDir(m.Home, func(path string, _ fs.DirEntry, err error) error {
			if path != m.Home {
				m.Errorf("%s was created", path)
			}
			return err
		}))
	})
}

func TestEveryKindKeepsAProjectToItself(t *testing.T) {
	forEachKind(t, func(m *machine, block func(string) schema.HostConfig) {
		layout := m.layout(m.selected(true, block(""))[0], padel())
		for _, path := range places(layout) {
			if !strings.HasPrefix(path, m.path("project")+"/") {
				m.Errorf("%s is outside the project", path)
			}
		}
		if len(layout.Links) == 0 && len(layout.Notes) == 0 {
			m.Error("nothing is installed, and no note says so")
		}
	})
}

func TestEveryKindHasSeparateInstances(t *testing.T) {
	forEachKind(t, func(m *machine, block func(string) schema.HostConfig) {
		selected := m.selected(false, block(""), block("work"), block("work"))
		if len(selected) != 2 {
			m.Fatalf("selected %v, want two", selected)
		}
		first, second := places(m.layout(selected[0], padel())), places(m.layout(selected[1], padel()))
		if len(first) != len(second) || slices.ContainsFunc(first, func(path string) bool { return slices.Contains(second, path) }) {
			m.Errorf("the instances are not alike and apart:\n%v\n%v", first, second)
		}
	})
}
