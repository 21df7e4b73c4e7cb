package generations

import (
	"errors"
	"fmt"
	"slices"

	"clawd/generations/store"
	"clawd/schema"
)

// Change is what a Switch would do.
type Change struct {
	From          *Generation // nil before the first switch
	To            *Generation // nil with NewGeneration
	NewGeneration bool        // Tree, Roots, Files, ConfigPath or Outward differ
	Repairs       []string    // outward paths that are missing though From names them
	Obstacles     []Obstacle
	StaleCache    bool // Switch would refresh the Cache, even if the change is Empty

	old, spec Spec
	steps     []step
}

// Obstacle is something of the user's, or of another profile's, where ours would go.
type Obstacle struct {
	Path    string `json:"path"`
	What    string `json:"what"`              // such as "a folder"
	Profile string `json:"profile,omitempty"` // the profile that claims it; --backup does not apply
}

// Empty reports whether everything is already as it should be.
func (c *Change) Empty() bool { return !c.switches() && len(c.steps) == 0 }

func (c *Change) switches() bool { return c.NewGeneration || c.To.Number != c.From.number() }

// Err returns the error that Switch would give for the obstacles.
func (c *Change) Err(backup bool) error {
	var errs []error
	for _, o := range c.Obstacles {
		err := schema.Errorf("%s is in the way: it is %s", o.Path, o.What)
		switch {
		case o.Profile != "":
			errs = append(errs, err.Fixf("Only one config can have it. Take the plugin out of one and apply that, or delete the link if its config is gone."))
		case !backup:
			errs = append(errs, err.Fixf("Move it away, or run again with --backup to have it moved to clawd's backups folder."))
		}
	}
	return errors.Join(errs...)
}

// Plan compares a spec with the current generation and with the disk. It only reads.
func (p *Profile) Plan(spec Spec) (*Change, error) {
	c, err := p.newChange(spec.normal())
	if err != nil {
		return nil, err
	}
	if c.NewGeneration = c.From == nil || !c.spec.sameManifest(c.old) || !c.From.holds(spec.Files); !c.NewGeneration {
		c.To, c.StaleCache = c.From, !c.From.holds(spec.Cache)
	}
	if c.NewGeneration || c.StaleCache {
		if err := spec.check(); err != nil {
			return nil, err
		}
	}
	return p.survey(c)
}

// PlanRollback is Plan for making a generation of the history current again.
func (p *Profile) PlanRollback(to *Generation) (*Change, error) {
	if to == nil {
		return nil, schema.Errorf("there is no earlier generation").Fixf("To see which there are, run: clawd generations")
	}
	if !sameFile(to.home, p.home.Dir) {
		return nil, schema.Errorf("generation %d cannot be used: it was made when clawd's data was in %s", to.Number, to.home).
			Fixf("Put its config and lockfile back and apply them. They are in %s.", to.Dir)
	}
	spec, err := to.manifest()
	if err != nil {
		return nil, err
	}
	c, err := p.newChange(spec)
	if err != nil {
		return nil, err
	}
	c.To = to
	if missing := p.home.missing(c.gained()); len(missing) > 0 {
		return nil, schema.Errorf("generation %d cannot be used: %s is missing from the store", to.Number, missing[0]).
			Fixf("Roll back to another generation, or put its config and lockfile back and apply them. They are in %s.", to.Dir)
	}
	for rel, target := range spec.Tree {
		if c.old.Tree[rel] != target && !to.links(p.home.Store, rel, target) {
			return nil, to.unreadable(fmt.Errorf("its link %s is damaged", rel))
		}
	}
	return p.survey(c)
}

func (p *Profile) newChange(spec Spec) (*Change, error) {
	from, err := p.Current()
	if err != nil {
		return nil, err
	}
	old, err := from.manifest()
	return &Change{From: from, old: old, spec: spec}, err
}

// gained returns the entries behind the links that differ from the current generation's.
func (c *Change) gained() (entries []store.Entry) {
	for rel, target := range c.spec.Tree {
		if c.old.Tree[rel] != target {
			entries = append(entries, entryOf(target))
		}
	}
	return entries
}

// missing returns the invalid ones among some entries and all that they need.
func (h *Home) missing(entries []store.Entry) (missing []store.Entry) {
	seen := map[store.Entry]bool{}
	for queue := slices.Clone(entries); len(queue) > 0; queue = queue[1:] {
		if e := queue[0]; !seen[e] {
			seen[e] = true
			info, err := h.Store.Info(e)
			if queue = append(queue, info.Refs...); err != nil {
				missing = append(missing, e)
			}
		}
	}
	return sortedSet(missing)
}

// checkFresh guards against a caller that let go of the lock after planning.
func (p *Profile) checkFresh(c *Change) error {
	current, err := p.Current()
	if err == nil && (current.number() != c.From.number() || p.Interrupted()) {
		err = schema.Errorf("another run changed the plugins meanwhile").Fixf("Run the command again.")
	}
	if err == nil && c.NewGeneration {
		if missing := p.home.missing(c.gained()); len(missing) > 0 {
			err = fmt.Errorf("the new generation needs %s, which is not in the store", missing[0])
		}
	}
	return err
}
