package generations

import (
	"errors"
	"slices"
	"strconv"

	"clawd/generations/disk"
)

// A step is one change outside the home. Each can be repeated, and none touches
// a path that holds something other than what the plan saw there.
type step struct {
	kind, path, arg string
	was             sight
}

// The kinds of step, with the meaning of arg.
const (
	// Made before the switch, and taken back if it does not happen.
	stepBackup = "backup" // the obstacle goes to the hidden name arg, and after the switch to backups
	stepFolder = "folder" // privateFolder or openFolder
	stepLink   = "link"   // the target

	// Staged at arg before the switch, and renamed onto the path after it.
	stepEdit  = "edit"
	stepCopy  = "copy"
	stepNudge = "nudge"

	// Made after the switch.
	stepRemove     = "remove"
	stepLateFolder = "late-folder"
	stepLateLink   = "late-link"
	stepSpare      = "spare" // this folder is the user's from now on

	privateFolder = "private"
	openFolder    = "open"
)

// A journal is written before a switch changes anything, and removed when it is over.
type journal struct {
	to      int
	fresh   bool // the switch makes generation to
	drop    int  // a generation that leaves the history afterwards
	backups string
	steps   []step
}

func (j *journal) encode() []byte {
	records := []record{
		{kind: "to", a: strconv.Itoa(j.to), b: strconv.FormatBool(j.fresh)},
		{kind: "drop", a: strconv.Itoa(j.drop)},
		{kind: "backups", a: j.backups},
	}
	for _, s := range j.steps {
		records = append(records, record{s.kind, s.path, s.arg, string(s.was)})
	}
	return encode(records)
}

// readJournal returns an empty one where there is none, or only a part of one:
// nothing is changed before the whole of it is written.
func (p *Profile) readJournal() (*journal, error) {
	j := &journal{}
	records, err := readRecords(p.in(journalFile))
	if disk.Absent(err) || errors.Is(err, errTorn) {
		return j, nil
	}
	for _, r := range records {
		switch r.kind {
		case "to":
			j.to, _ = strconv.Atoi(r.a)
			j.fresh = r.b == "true"
		case "drop":
			j.drop, _ = strconv.Atoi(r.a)
		case "backups":
			j.backups = r.a
		default:
			j.steps = append(j.steps, step{r.kind, r.a, r.b, sight(r.c)})
		}
	}
	return j, err
}

// of returns the steps of some kinds, in their order.
func (j *journal) of(kinds ...string) (steps []step) {
	for _, s := range j.steps {
		if slices.Contains(kinds, s.kind) {
			steps = append(steps, s)
		}
	}
	return steps
}

// light reports whether a power cut could lose the journal without harm. Nudges
// do not count, since no host is still running afterwards.
func (j *journal) light() bool {
	return !j.fresh && j.drop == 0 && len(j.of(stepNudge)) == len(j.steps)
}

// committed reports whether the rename happened. The link next is made before
// the journal, so its absence tells even when the number stays the same.
func (p *Profile) committed(j *journal) bool {
	n, _ := p.currentNumber()
	return j.to != 0 && n == j.to && !disk.Exists(p.in(nextLink))
}

// uncommitted returns the number of a generation that is on the disk but has not been live, or -1.
func (p *Profile) uncommitted() int {
	if j, _ := p.readJournal(); j.fresh && !p.committed(j) {
		return j.to
	}
	return -1
}

func (p *Profile) recover() error {
	if !p.Interrupted() {
		return nil
	}
	j, err := p.readJournal()
	if err != nil {
		return err
	}
	if !p.committed(j) {
		return p.undo(j)
	}
	_, err = p.finish(j)
	return err
}
