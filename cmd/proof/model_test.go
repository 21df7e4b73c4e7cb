package proof

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

// A setup is all that tells two generations apart.
type setup struct {
	enabled map[string]bool // of each plugin in the config
	pins    map[string]int  // versions
}

func (s setup) String() string { return fmt.Sprint(s.enabled, s.pins) }

// A model is clawd without a disk.
type model struct {
	setup                        // the config and the lockfile
	upstream      map[string]int // the newest versions
	history       map[int]setup
	parents       map[int]int
	current, last int
}

func (m *model) lock(update ...string) {
	maps.DeleteFunc(m.pins, func(name string, _ int) bool { _, listed := m.enabled[name]; return !listed })
	for name := range m.enabled {
		if m.pins[name] == 0 || slices.Contains(update, name) {
			m.pins[name] = m.upstream[name]
		}
	}
}

func (m *model) apply() {
	if m.lock(); m.current == 0 || m.history[m.current].String() != m.String() {
		m.last++
		m.history[m.last], m.parents[m.last], m.current = setup{maps.Clone(m.enabled), maps.Clone(m.pins)}, m.current, m.last
	}
}

func (m *model) has(n int) bool { return m.history[n].pins != nil }

// previous is the generation that the current one replaced, or else the newest before it.
func (m *model) previous() int {
	n := m.parents[m.current]
	if !m.has(n) {
		for n = m.current - 1; n > 0 && !m.has(n); n-- {
		}
	}
	return n
}

func (m *model) gc(keep int) {
	numbers := slices.Sorted(maps.Keys(m.history))
	for _, n := range numbers[:max(0, len(numbers)-keep)] {
		if n != m.current {
			delete(m.history, n)
		}
	}
}

func (m *model) config() string {
	text := allHosts
	for _, name := range slices.Sorted(maps.Keys(m.enabled)) {
		text += fmt.Sprintf("plugin %q {\n  source = \"github:acme/%[1]s\"\n  enable = %v\n}\n", name, m.enabled[name])
	}
	return text
}

// step does one random thing to both the model and the user's home, and says what.
func (m *model) step(t *testing.T, u user, random *rand.Rand, names []string) string {
	name, command, works := names[random.IntN(len(names))], "", true
	_, listed := m.enabled[name]
	switch choice := random.IntN(14); {
	case choice < 2:
		m.upstream[name]++
		u.release(t, name, fmt.Sprint("v", m.upstream[name]))
		return "release " + name
	case choice < 5:
		if m.enabled[name] = choice > 2 || random.IntN(2) == 0; listed && choice == 4 {
			delete(m.enabled, name)
		}
		u.Config(t, m.config())
		return fmt.Sprint("edit to ", m.enabled)
	case choice < 9:
		command = "apply"
		m.apply()
	case choice < 11:
		if command, works = "lock update "+name, listed; works {
			m.lock(name)
		}
	case choice < 13:
		to := m.previous()
		if command = "rollback"; choice == 12 {
			to = 1 + random.IntN(m.last+1)
			command += fmt.Sprint(" ", to)
		}
		if works = m.has(to); works {
			m.current = to
		}
	default:
		keep := random.IntN(4)
		command = fmt.Sprint("gc --keep ", keep)
		m.gc(keep)
	}
	if works {
		u.clawd(t, strings.Fields(command)...)
	} else {
		u.refused(t, strings.Fields(command)...)
	}
	return command
}

func (m *model) compare(t *testing.T, u user, names []string) {
	var history []struct {
		Number  int
		Current bool
	}
	u.json(t, &history, "generations")
	var want []string
	for _, n := range slices.Sorted(maps.Keys(m.history)) {
		want = append(want, fmt.Sprintf("{%d %v}", n, n == m.current))
	}
	same(t, "the history", fmt.Sprint(history), fmt.Sprint(want))

	live, version := m.history[m.current], regexp.MustCompile(`\bv\d+\b`)
	for _, name := range names {
		for _, rel := range []string{".local/bin/%s", "clawd/skills/%s/SKILL.md", ".openclaw/skills/%s/SKILL.md", ".config/%s/config.json"} {
			rel = fmt.Sprintf(rel, name)
			if live.enabled[name] {
				same(t, rel, version.FindString(testkit.Read(t, u.Path(rel))), fmt.Sprint("v", live.pins[name]))
			} else if _, err := os.Lstat(u.Path(strings.TrimSuffix(rel, "/SKILL.md"))); err == nil {
				t.Fatalf("%s is left behind", rel)
			}
		}
	}
}

func TestAnySequenceAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	const seeds, steps = 6, 60
	names := []string{"alpha", "beta", "gamma"}
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			u, random := newQuickUser(t), rand.New(rand.NewPCG(seed, 0))
			m := &model{setup: setup{map[string]bool{}, map[string]int{}}, upstream: map[string]int{}, history: map[int]setup{}, parents: map[int]int{}}
			for _, name := range names {
				m.upstream[name] = 1
				u.release(t, name, "v1")
			}
			u.Config(t, m.config())
			var done []string
			defer func() {
				if t.Failed() {
					t.Logf("after:\n%s", strings.Join(done, "\n"))
				}
			}()
			for range steps {
				done = append(done, m.step(t, u, random, names))
				m.compare(t, u, names)
			}

			u.Git.Close()
			for m.current = range m.history {
				u.clawd(t, "rollback", fmt.Sprint(m.current))
				m.compare(t, u, names)
			}
			u.clawd(t, "verify")
		})
	}
	count(t, seeds*steps, "random edits, applies, updates, rollbacks and gcs checked against a model")
}
