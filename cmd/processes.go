package cmd

import (
	"slices"

	"clawd/activate/diff"
	"clawd/generations"
	"clawd/generations/store"
)

// oldProcess is a process, such as a plugin's background server, that runs files which the live generation no longer has.
type oldProcess struct {
	PID        int    `json:"pid"`
	Command    string `json:"command"`
	Generation int    `json:"generation,omitempty"` // the newest that has its files; 0 if none does any more
}

// oldProcesses looks for them after the given changes, or in any case if changes is nil.
// It is advice, so what cannot be read is passed over.
func (s *session) oldProcesses(live *generations.Generation, changes []diff.Change) []oldProcess {
	if changes != nil && !slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Kind != diff.Added }) {
		return nil
	}
	processes, _ := s.Processes()
	if len(processes) == 0 {
		return nil
	}
	closures := map[*generations.Generation]map[store.Entry]bool{}
	has := func(g *generations.Generation, entries []store.Entry) bool {
		if closures[g] == nil {
			closures[g], _ = s.Closure(g)
		}
		return !slices.ContainsFunc(entries, func(e store.Entry) bool { return !closures[g][e] })
	}
	lives := []*generations.Generation{live}
	profiles, _ := s.Profiles()
	for _, profile := range profiles {
		if g, _ := profile.Current(); g != nil && g.Dir != live.Dir {
			lives = append(lives, g)
		}
	}
	var history []*generations.Generation
	var old []oldProcess
	for _, process := range processes {
		holds := func(g *generations.Generation) bool { return has(g, process.Entries) }
		if slices.ContainsFunc(lives, holds) {
			continue
		}
		if history == nil {
			history, _ = s.profile.List()
			slices.Reverse(history)
		}
		found := oldProcess{PID: process.PID, Command: process.Command}
		if i := slices.IndexFunc(history, holds); i >= 0 {
			found.Generation = history[i].Number
		}
		old = append(old, found)
	}
	return old
}

func (s *session) printOldProcesses(processes []oldProcess) {
	for _, p := range processes {
		if p.Generation > 0 {
			s.ui.Notef("%s (pid %d) still runs from generation %d. Restart it, or: kill %d", p.Command, p.PID, p.Generation, p.PID)
		} else {
			s.ui.Notef("%s (pid %d) still runs from an older generation. Restart it, or: kill %d", p.Command, p.PID, p.PID)
		}
	}
}
