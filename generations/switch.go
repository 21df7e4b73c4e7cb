package generations

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"clawd/generations/disk"
	"clawd/schema"
)

const fixAndRerun = "Put that right, and run the command again."

// SwitchOptions say what else a switch does.
type SwitchOptions struct {
	Backup  bool // move obstacles to backups/
	Edits   []Edit
	Replace bool // a new generation takes the current one's place in the history
}

// Result is what a switch did.
type Result struct {
	Generation *Generation
	BackedUp   map[string]string // obstacle → where it is now
}

// Switch carries out a change, under the profile's Lock. With a nil Result,
// nothing has changed. A Result with an error means that the generation is live,
// and that the next Lock will see to the rest.
func (p *Profile) Switch(ctx context.Context, c *Change, opt SwitchOptions) (*Result, error) {
	if err := c.Err(opt.Backup); err != nil {
		return nil, err
	}
	edits, err := p.home.planEdits(opt.Edits)
	if err != nil {
		return nil, err
	}
	res := &Result{Generation: c.To}
	if !c.Empty() || len(edits) > 0 {
		if res, err = p.transact(ctx, c, opt, edits); err != nil {
			return res, err
		}
	}
	if c.StaleCache {
		c.To.refresh(c.spec.Cache)
	}
	return res, nil
}

func (p *Profile) transact(ctx context.Context, c *Change, opt SwitchOptions, edits []plannedEdit) (*Result, error) {
	if err := p.checkFresh(c); err != nil {
		return nil, err
	}
	j, g, err := p.newJournal(c, opt, edits)
	if err != nil {
		return nil, err
	}
	if err = p.begin(j); err == nil {
		err = p.prepare(j, c, g, edits)
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = disk.Rename(p.in(nextLink), p.CurrentPath()) // the commit point
	}
	if err != nil {
		_ = p.undo(j) // or the next Lock does, and says why it cannot
		return nil, schema.Errorf("cannot switch the plugins: %w", err).Fixf(fixAndRerun)
	}
	res := &Result{Generation: g, BackedUp: map[string]string{}}
	for _, s := range j.of(stepBackup) {
		res.BackedUp[s.path] = j.backups + s.path
	}
	overtaken, err := p.finish(j)
	if err != nil {
		return res, schema.Errorf("generation %d is live, but the switch is not complete: %w", g.Number, err).Fixf(fixAndRerun)
	}
	if len(overtaken) > 0 {
		return res, errEdited(overtaken[0])
	}
	return res, nil
}

func (p *Profile) newJournal(c *Change, opt SwitchOptions, edits []plannedEdit) (*journal, *Generation, error) {
	j, g := &journal{fresh: c.NewGeneration, steps: slices.Clone(c.steps)}, c.To
	if c.NewGeneration {
		numbers, err := p.numbers()
		if err != nil {
			return nil, nil, err
		}
		current, _ := p.currentNumber()
		n := slices.Max(append(numbers, current)) + 1
		g = &Generation{Number: n, Created: time.Now().UTC(), Dir: p.in(generationPath(n)), ConfigPath: c.spec.ConfigPath, parent: c.From.number()}
		if opt.Replace && c.From != nil {
			j.drop, g.parent = c.From.Number, c.From.parent
		}
	}
	if j.to = g.Number; len(c.Obstacles) > 0 {
		j.backups = p.home.newBackupDir()
	}
	writable := map[string]bool{}
	for i, s := range j.steps {
		switch dir := filepath.Dir(s.path); {
		case s.kind == stepBackup:
			j.steps[i].arg = p.home.tempPath(dir, j.backups+s.path)
		case (s.kind == stepRemove || s.kind == stepLateLink && s.was != seenNothing) && !writable[dir]:
			// After the switch it would be too late to refuse.
			if err := unix.Access(dir, unix.W_OK); err != nil && !disk.Absent(err) {
				return nil, nil, schema.Errorf("cannot remove %s: %w", s.path, err).Fixf("Make %s writable, and run the command again.", dir)
			}
			writable[dir] = true
		}
	}
	for _, e := range edits {
		if slices.ContainsFunc(c.steps, func(s step) bool { return s.path == e.path }) {
			return nil, nil, schema.Errorf("a plugin wants a folder or a link at %s, which clawd has to write", e.path).
				Fixf("Take that plugin out of the config, and ask its author to choose another state dir.")
		}
		j.steps = append(j.steps, e.steps()...)
	}
	return j, g, nil
}

// begin writes the journal, durably unless it is light.
func (p *Profile) begin(j *journal) error {
	changed := disk.Unsynced{p.dir: true, p.in(journalFile): true}
	if !disk.Exists(p.CurrentPath()) {
		changed[filepath.Dir(p.dir)], changed[p.home.Dir] = true, true
	}
	next := p.in(nextLink)
	if err := disk.WithParent(next, func() error { return disk.Symlink(generationPath(j.to), next) }); err != nil {
		return err
	}
	if err := disk.WriteNew(p.in(journalFile), j.encode(), 0o644); err != nil || j.light() {
		return err
	}
	return changed.Flush("")
}

// prepare does all that can be done unseen, and makes it durable. A new link
// leads nowhere, or into the live generation, until the switch.
func (p *Profile) prepare(j *journal, c *Change, g *Generation, edits []plannedEdit) error {
	if j.fresh {
		if err := g.write(p.home.Store, c.spec, c.From, c.old.Tree); err != nil {
			return err
		}
	}
	changed := disk.Unsynced{}
	for _, s := range j.of(stepBackup, stepFolder, stepLink, stepEdit, stepCopy, stepNudge) {
		var err error
		switch s.kind {
		case stepBackup:
			err = disk.Rename(s.path, s.arg)
		case stepFolder:
			err = makeFolder(s)
		case stepLink:
			err = makeLink(s)
		case stepEdit:
			err = edits[slices.IndexFunc(edits, func(e plannedEdit) bool { return e.temp == s.arg })].stage()
			changed[s.arg] = true
		case stepCopy:
			err = stage(s.arg, c.spec.Copies[s.path], 0o644)
			changed[s.arg], changed[filepath.Dir(s.arg)] = true, true
		case stepNudge:
			err = stage(s.arg, fmt.Appendf(nil, "%s%d\n", nudgeText, g.Number), 0o644)
		}
		if err != nil {
			return err
		}
		if s.kind != stepNudge {
			changed[filepath.Dir(s.path)] = true
		}
	}
	if !j.fresh && !p.home.Store.Dirty() {
		return changed.Flush("")
	}
	if err := p.home.Store.Sync(); err != nil {
		return err
	}
	return changed.Flush(p.home.Dir)
}

func makeFolder(s step) error {
	mode := fs.FileMode(0o755)
	if s.arg == privateFolder {
		mode = 0o700
	}
	_, err := disk.MkdirAll(s.path, mode)
	return err
}

// makeLink allows for two paths that are one, through a linked folder.
func makeLink(s step) error {
	err := disk.Symlink(s.arg, s.path)
	if errors.Is(err, fs.ErrExist) {
		if seen, _ := look(s.path); seen == linkSight(s.arg) {
			return nil
		}
	}
	return err
}
