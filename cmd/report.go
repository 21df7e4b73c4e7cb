package cmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"clawd/activate"
	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/generations"
)

// switchReport is the JSON of every command that switches, or would.
type switchReport struct {
	Generation int               `json:"generation,omitempty"`
	Changed    bool              `json:"changed"`
	DryRun     bool              `json:"dryRun,omitempty"`
	Changes    []diff.Change     `json:"changes"`
	Repaired   []string          `json:"repaired,omitempty"`
	BackedUp   map[string]string `json:"backedUp,omitempty"`
	Unbuilt    []string          `json:"unbuilt,omitempty"`
	Notes      []string          `json:"notes,omitempty"`
	Processes  []oldProcess      `json:"oldProcesses,omitempty"`
}

func (a *app) reportSettled(live *generations.Generation) error {
	a.ui.Donef("Nothing to do: generation %d is live.", live.Number)
	_, err := a.ui.Report(switchReport{Generation: live.Number, Changes: []diff.Change{}})
	return err
}

func (s *session) reportApplied(p *plan, result *generations.Result, running []generations.Process) error {
	if p.change.Empty() && !p.refilled {
		return s.reportSettled(result.Generation)
	}
	r := switchReport{
		Generation: result.Generation.Number, Changed: true, Changes: p.changes,
		Repaired: p.change.Repairs, BackedUp: result.BackedUp,
	}
	switch {
	case p.change.Empty():
		s.ui.Donef("Put back what the store had lost of generation %d.", r.Generation)
	case !p.change.NewGeneration:
		s.ui.Donef("Put back %s of generation %d.", ui.Count(len(r.Repaired), "missing link"), r.Generation)
	default:
		r.Notes, r.Processes = s.notes(p), s.oldProcesses(result.Generation, running)
		s.printChanges(p.changes)
		undo := ""
		if p.current != nil {
			undo = " Undo: clawd rollback"
		}
		s.ui.Donef("Generation %d is live (%s).%s", r.Generation, elapsed(s.started), ui.Faint(undo))
	}
	return s.finishReport(r)
}

func (s *session) reportDryRun(p *plan, edits []generations.Edit) error {
	r := switchReport{DryRun: true, Changed: p.change == nil || !p.change.Empty(), Changes: p.changes, Unbuilt: p.set.Unbuilt(), Notes: s.notes(p)}
	s.printChanges(p.changes)
	for _, edit := range edits {
		s.ui.Donef("Would write %s.", s.ui.Path(edit.Path))
	}
	if p.change != nil {
		for _, obstacle := range p.change.Obstacles {
			s.ui.Donef("Would move %s to the backups folder.", s.ui.Path(obstacle.Path))
		}
	}
	if len(r.Unbuilt) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("not built: %s. So the builds themselves, and the names and collisions of their commands, are unchecked; --build checks them.",
			strings.Join(r.Unbuilt, ", ")))
	}
	if r.Changed {
		s.ui.Donef("Dry run: the checks pass, and nothing was changed.")
	} else {
		s.ui.Donef("Nothing to do: generation %d is live.", p.current.Number)
	}
	return s.finishReport(r)
}

func (s *session) finishReport(r switchReport) error {
	s.printBackups(r.BackedUp, false)
	for _, note := range r.Notes {
		s.ui.Notef("%s", ui.Lines(note))
	}
	s.printOldProcesses(r.Processes)
	_, err := s.ui.Report(r)
	return err
}

func (a *app) printBackups(moved map[string]string, dryRun bool) {
	for _, from := range slices.Sorted(maps.Keys(moved)) {
		if dryRun {
			a.ui.Notef("would move %s to the backups folder", a.ui.Path(from))
		} else {
			a.ui.Notef("moved %s to %s", a.ui.Path(from), a.ui.Path(moved[from]))
		}
	}
}

// notes returns those of a plan that are news: a plugin's own only when it changes.
func (s *session) notes(p *plan) []string {
	changed := map[string]bool{}
	for _, c := range p.changes {
		changed[c.Name] = true
	}
	var notes []string
	for _, in := range p.Installed {
		if changed[in.Name] {
			if text := activate.LeftOut(s.Store, in); text != "" {
				notes = append(notes, in.Name+": "+text)
			}
			if in.Dev {
				notes = append(notes, in.Name+": a checkout stands in for it until the next `clawd apply` without --dev.")
			}
		}
	}
	for _, note := range p.Notes {
		if note.Plugin == "" {
			notes = append(notes, note.Text)
		} else if changed[note.Plugin] {
			notes = append(notes, note.Plugin+": "+note.Text)
		}
	}
	return notes
}

// printChanges prints one line for each plugin.
func (s *session) printChanges(changes []diff.Change) {
	if s.ui.Quiet {
		return
	}
	rows := make([][]ui.Styled, len(changes))
	for i, c := range changes {
		rows[i] = []ui.Styled{mark(c.Kind), ui.Bold(c.Name), ui.Plain(revisions(c))}
		if c.Kind == diff.Added {
			rows[i] = append(rows[i], ui.Faint(contents(c.New.Commands, len(c.New.Skills), len(c.New.Packages) > 0)))
		}
	}
	s.ui.Table("  ", rows)
}

func mark(kind diff.Kind) ui.Styled {
	switch kind {
	case diff.Added:
		return ui.Good("+")
	case diff.Removed:
		return ui.Bad("-")
	}
	return ui.Warn("~")
}

func revisions(c diff.Change) string {
	switch {
	case c.Kind == diff.Removed:
		return ""
	case c.Kind == diff.Changed && c.From != c.To:
		return shortRev(c.From) + " → " + shortRev(c.To)
	}
	return shortRev(c.To)
}

// shortRev abbreviates a commit. A folder has no revision.
func shortRev(rev string) string {
	switch {
	case rev == "":
		return "local"
	case len(rev) >= 40:
		return rev[:7]
	}
	return rev
}

func contents(commands []string, skills int, unbuilt bool) string {
	var parts []string
	if len(commands) > 6 {
		parts = append(parts, ui.Count(len(commands), "command"))
	} else if len(commands) > 0 {
		parts = append(parts, strings.Join(commands, ", "))
	}
	if skills > 0 {
		parts = append(parts, ui.Count(skills, "skill"))
	}
	if unbuilt {
		parts = append(parts, "to be built")
	}
	return strings.Join(parts, " · ")
}

func elapsed(since time.Time) string {
	d := time.Since(since)
	if d < time.Second {
		return fmt.Sprintf("%dms", max(1, d.Milliseconds()))
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}
