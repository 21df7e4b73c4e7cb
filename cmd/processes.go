package cmd

import (
	"fmt"
	"slices"
	"sync"

	"clawd/generations"
	"clawd/generations/procs"
	"clawd/generations/store"
)

// oldProcess is a process, such as a plugin's background server, that runs files which the live generation no longer has.
type oldProcess struct {
	PID        int    `json:"pid"`
	Command    string `json:"command"`
	Generation int    `json:"generation,omitempty"` // the newest that has its files; 0 if none does any more
}

// meanwhile starts fn, and returns how to wait for its result. A switch spends most of its time waiting for the disk.
func meanwhile[T any](fn func() T) func() T {
	result := sync.OnceValue(fn)
	go result()
	return result
}

// running starts to look for the processes that use the store. It is advice, so what cannot be read is passed over.
func (s *session) running(depth procs.Depth) func() []generations.Process {
	return meanwhile(func() []generations.Process {
		processes, _ := s.Processes(depth)
		return processes
	})
}

// oldProcesses picks those that use what no live generation has.
func (s *session) oldProcesses(live *generations.Generation, processes []generations.Process) []oldProcess {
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
		from := "an older generation"
		if p.Generation > 0 {
			from = fmt.Sprint("generation ", p.Generation)
		}
		s.ui.Notef("%s (pid %d) still runs from %s. Restart it, or run `kill %d`.", p.Command, p.PID, from, p.PID)
	}
}
