package generations

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"clawd/generations/disk"
	"clawd/schema"
)

// The names in a profile's folder.
const (
	currentLink    = "current"
	nextLink       = "next" // renamed onto current
	journalFile    = "journal"
	foldersFile    = "folders"
	generationsDir = "generations"
)

// ErrNoGeneration is the cause of an error about a number that the history lacks.
var ErrNoGeneration = errors.New("no such generation")

// Profile is one history of generations, of which one is current.
type Profile struct {
	ID   string
	home *Home
	dir  string
}

func (p *Profile) in(name string) string { return p.dir + "/" + name }

func generationPath(n int) string { return generationsDir + "/" + strconv.Itoa(n) }

// CurrentPath returns the link that every outward link goes through.
func (p *Profile) CurrentPath() string { return p.in(currentLink) }

// Lock keeps other runs from changing the profile, and first finishes or undoes
// one that was cut off. Hold it from Plan to the end of Switch.
func (p *Profile) Lock(ctx context.Context) (unlock func(), err error) {
	if unlock, err = p.home.Store.Lock(ctx, "profile "+p.ID); err != nil {
		return nil, err
	}
	if err := p.recover(); err != nil {
		unlock()
		return nil, schema.Errorf("cannot clean up after a run that was cut off: %w", err).Fixf(fixAndRerun)
	}
	return unlock, nil
}

// Interrupted reports whether a switch is under way or was cut off.
func (p *Profile) Interrupted() bool {
	return disk.Exists(p.in(journalFile)) || disk.Exists(p.in(nextLink))
}

// currentNumber is 0 if there is no current generation.
func (p *Profile) currentNumber() (int, error) {
	target, err := os.Readlink(p.CurrentPath())
	if disk.Absent(err) {
		return 0, nil
	}
	n, _ := strconv.Atoi(filepath.Base(target))
	if n < 1 {
		return 0, schema.Errorf("%s is not a link to a generation", p.CurrentPath()).Fixf("Move it away, and run: clawd apply")
	}
	return n, nil
}

// Current returns the live generation, or nil if there is none.
func (p *Profile) Current() (*Generation, error) {
	for gone := 0; ; {
		n, err := p.currentNumber()
		if err != nil || n == gone {
			return nil, err
		}
		g, err := p.load(n)
		if !disk.Absent(err) {
			return g, err
		}
		gone = n // deleted by hand, or replaced just now by another run
	}
}

// Get returns the generation with a number.
func (p *Profile) Get(n int) (*Generation, error) {
	g, err := p.load(n)
	if disk.Absent(err) || n == p.uncommitted() {
		missing := schema.Errorf("there is no generation %d", n).Fixf("To see which there are, run: clawd generations")
		missing.Err = errors.Join(ErrNoGeneration, fs.ErrNotExist)
		return nil, missing
	}
	return g, err
}

// numbers lists the numbered folders in order. Not all of them hold a generation.
func (p *Profile) numbers() ([]int, error) {
	names, err := disk.List(p.in(generationsDir))
	var numbers []int
	for _, name := range names {
		if n, _ := strconv.Atoi(name); n > 0 && !strings.HasPrefix(name, "0") {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// List returns the history, oldest first. It reads no generation's manifest.
func (p *Profile) List() ([]*Generation, error) {
	numbers, err := p.numbers()
	if err != nil {
		return nil, err
	}
	hidden := p.uncommitted()
	var all []*Generation
	for _, n := range numbers {
		if n == hidden {
			continue
		}
		if g, err := p.load(n); err == nil {
			all = append(all, g)
		} else if !disk.Absent(err) {
			return nil, err
		}
	}
	return all, nil
}

// Previous returns the generation that was live when the current one was made, so
// that a rollback undoes the last apply, and the next one goes further back. If
// that is gone it returns the newest that is older than the current one, or nil.
func (p *Profile) Previous() (*Generation, error) {
	current, err := p.Current()
	if current == nil {
		return nil, err
	}
	if g, err := p.load(current.parent); !disk.Absent(err) {
		return g, err
	}
	all, err := p.List()
	i, _ := slices.BinarySearchFunc(all, current.Number, func(g *Generation, n int) int { return cmp.Compare(g.Number, n) })
	if i == 0 {
		return nil, err
	}
	return all[i-1], nil
}

// drop takes generations out of the history, durably and without needing space.
// The highest-numbered folder stays, empty, so that no number is used twice.
func (p *Profile) drop(dead []int) error {
	numbers, err := p.numbers()
	if err != nil || len(numbers) == 0 {
		return err
	}
	changed := disk.Unsynced{}
	for _, n := range dead {
		dir := p.in(generationPath(n))
		if err := disk.Unlink(dir + "/" + aboutFile); err != nil {
			return err
		}
		changed[dir] = true
	}
	if err := changed.Flush(""); err != nil {
		return err
	}
	for _, n := range dead {
		dir := p.in(generationPath(n))
		names := []string{""}
		if n == numbers[len(numbers)-1] {
			if names, err = disk.List(dir); err != nil {
				return err
			}
		}
		for _, name := range names {
			if err := disk.RemoveAll(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
