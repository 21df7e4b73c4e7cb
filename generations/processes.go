package generations

import (
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/procs"
	"clawd/generations/store"
)

// Process is a running program that uses the store.
type Process struct {
	PID     int           `json:"pid"`
	Command string        `json:"command"` // without arguments, which could hold secrets
	Entries []store.Entry `json:"entries"`
}

// Processes returns the other processes whose executable, arguments, working
// folder, or mapped or open files lie in the store.
func (h *Home) Processes(depth procs.Depth) ([]Process, error) {
	running, err := procs.List(depth)
	if err != nil {
		return nil, err
	}
	dirs := []string{h.Store.Dir()}
	if resolved, err := filepath.EvalSymlinks(dirs[0]); err == nil && resolved != dirs[0] {
		dirs = append(dirs, resolved)
	}
	var users []Process
	for _, p := range running {
		var entries []store.Entry
		for _, text := range slices.Concat(p.Args, p.Files) {
			for _, dir := range dirs {
				for _, rest := range strings.Split(text, dir+"/")[1:] {
					if e, ok := store.Leading(rest); ok {
						entries = append(entries, e)
					}
				}
			}
		}
		if len(entries) > 0 {
			users = append(users, Process{PID: p.PID, Command: procs.Name(append(p.Args, "?")[0]), Entries: sortedSet(entries)})
		}
	}
	slices.SortFunc(users, func(a, b Process) int { return a.PID - b.PID })
	return users, nil
}
