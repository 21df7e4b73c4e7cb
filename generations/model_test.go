package generations

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"clawd/generations/store"
	"clawd/schema/testkit"
)

type model struct {
	sets          map[int]set
	parents       map[int]int
	current, last int
}

func (m *model) apply(plugins set, replace bool) {
	if m.current != 0 && maps.Equal(plugins, m.sets[m.current]) {
		return
	}
	m.last++
	m.sets[m.last], m.parents[m.last] = plugins, m.current
	if replace {
		m.parents[m.last] = m.parents[m.current]
		delete(m.sets, m.current)
	}
	m.current = m.last
}

func (m *model) previous() int {
	if parent := m.parents[m.current]; m.sets[parent] != nil {
		return parent
	}
	return slices.Max(append(slices.DeleteFunc(sortedKeys(m.sets), func(n int) bool { return n >= m.current }), 0))
}

// gc returns the entries that stay.
func (m *model) gc(keep int) (live []store.Entry) {
	numbers := sortedKeys(m.sets)
	for i, n := range numbers {
		if n != m.current && i < len(numbers)-keep {
			delete(m.sets, n)
		}
		for name, version := range m.sets[n] {
			live = append(live, pluginEntry(name, version), libEntry(name, version))
		}
	}
	return sortedSet(live)
}

func TestAnySequenceAgreesWithTheModel(t *testing.T) {
	for seed := range uint64(25) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, w := rand.New(rand.NewPCG(seed, 1)), newWorld(t)
			m := &model{sets: map[int]set{}, parents: map[int]int{}}
			for range 40 {
				switch choice := random.IntN(10); {
				case choice < 5 || m.current == 0:
					plugins := set{}
					for range random.IntN(5) {
						plugins["abcd"[random.IntN(4):][:1]] = 1 + random.IntN(6)
					}
					testkit.Must(t, w.apply(plugins, SwitchOptions{Replace: choice == 0}))
					m.apply(plugins, choice == 0)
				case choice < 8:
					asked, to := 0, m.previous()
					if choice == 7 {
						asked = 1 + random.IntN(m.last+1)
						to = asked
					}
					err := w.rollback(asked)
					if equal(t, fmt.Sprint("rollback to ", to, " works: ", err), err == nil, m.sets[to] != nil); err == nil {
						m.current = to
					}
				case choice == 8:
					keep := random.IntN(4)
					_, err := w.gc(GCOptions{Keep: keep})
					testkit.Must(t, err)
					entries, _ := os.ReadDir(w.in(dataDir, "store"))
					live := m.gc(keep)
					equal(t, "entries", len(entries), len(live))
				default:
					testkit.Must(t, os.RemoveAll(w.in([]string{".host", ".local/bin", "tools", ".state"}[random.IntN(4)])))
					w.mustApply(t, m.sets[m.current])
				}
				numbers, current := w.history(t)
				equal(t, "history", fmt.Sprint(numbers, current), fmt.Sprint(sortedKeys(m.sets), m.current))
				w.shows(t, m.sets[m.current], true)
			}
			equal(t, "damage", w.verify(t), "[]")
			w.mustApply(t, set{})
			testkit.Must(t, os.RemoveAll(w.in(".state")))
			same(t, "with no plugins", w.outside(t), map[string]string{"clawd.hcl": "map[]", "clawd.lock": "map[]"})
		})
	}
}
