package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/catalog"
	"clawd/schema/testkit"
)

func TestEveryEntryIsWhole(t *testing.T) {
	lock := schema.Lock{Plugins: map[string]schema.Pin{}}
	var names []string
	for _, e := range catalog.All() {
		names, lock.Plugins[e.Name] = append(names, e.Name), e.Pin
		if e.Description == "" || len(e.Commands) == 0 || !slices.Contains(e.Systems, "aarch64-darwin") || !e.Pin.FirstParty {
			t.Errorf("%+v", e)
		}
	}
	_, err := schema.ParseLock("catalog.json", lock.Marshal()) // it checks each commit, hash and integrity
	testkit.Must(t, err)
	const want = "bird camsnap discrawl gogcli goplaces imsg oracle peekaboo poltergeist qmd sag sonoscli summarize wacrawl"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the catalog has %s", got)
	}
}

func TestTheManualListsEveryEntry(t *testing.T) {
	manual := testkit.Read(t, "../../docs/first-party.md")
	for _, e := range catalog.All() {
		_, row, found := strings.Cut(manual, "\n| `"+e.Name+"` |")
		row, _, _ = strings.Cut(row, "\n")
		for _, fact := range slices.Concat(e.Commands, e.Needs.RequiredEnv, e.Needs.Commands) {
			if !found || !strings.Contains(row, "`"+fact+"`") {
				t.Errorf("the row of %s lacks %s", e.Name, fact)
			}
		}
	}
}

func TestFindIgnoresCaseAndSpaces(t *testing.T) {
	if e, err := catalog.Find(" Peekaboo "); e.Name != "peekaboo" {
		t.Errorf("%q, %v", e.Name, err)
	}
}
