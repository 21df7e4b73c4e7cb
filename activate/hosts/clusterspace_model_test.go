package hosts_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"clawd/schema"
)

// Whatever came before, the registry shows what a fresh start with the live plugins would.
func TestClusterSpaceAgreesWithAModel(t *testing.T) {
	const builtIn = "browser_navigate"
	a := startApp(t)
	random := rand.New(rand.NewPCG(1, 2))
	type version struct {
		schema.Installed
		names  []string
		throws bool
	}
	versions := make([][]version, 4)
	for i := range versions {
		for n := range 4 {
			v, body := version{throws: random.IntN(6) == 0}, ""
			for range 1 + random.IntN(2) {
				name := []string{"a", "b", "c", "d", "e", builtIn}[random.IntN(6)]
				v.names, body = append(v.names, name), body+fmt.Sprintf("add(%q, () => process.env.ID);", name)
			}
			if v.throws {
				body += "throw new Error('boom')"
			}
			v.Installed = a.toolPlugin(fmt.Sprint("p", i), body)
			v.Env = files{"ID": fmt.Sprint(i, ".", n)}
			if n%2 == 0 {
				v.Override = []string{builtIn}
			}
			versions[i] = append(versions[i], v)
		}
	}

	for range 60 {
		var plugins []schema.Installed
		want := files{}
		for _, choices := range versions {
			if random.IntN(4) == 0 {
				continue
			}
			v := choices[random.IntN(len(choices))]
			plugins = append(plugins, v.Installed)
			refused := func(name string) bool { return want[name] != "" || name == builtIn && v.Override == nil }
			if !v.throws && !slices.ContainsFunc(v.names, refused) {
				for _, name := range v.names {
					want[name] = v.Env["ID"]
				}
			}
		}
		if want[builtIn] == "" {
			want[builtIn] = "built-in"
		}
		a.switchTo(nil, plugins...)
		a.wantTools(slices.Sorted(maps.Keys(want))...)
		for name, answer := range want {
			a.wantAnswer(name, answer)
		}
	}
}
