package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"clawd/generations/store"
	"clawd/resolve/contract"
	"clawd/resolve/flake"
	"clawd/schema"
	"clawd/schema/catalog"
)

// read gives the plugin its contract, and pins the npm dependencies that it names.
func (j *job) read(ctx context.Context, t trees, update bool) error {
	var problem error
	if j.Config.Enable {
		if j.Contract, problem = j.contractFor(ctx, t, j.System); problem == nil {
			return j.pinDeps(ctx, t, j.Contract, update)
		} else if !j.opt.OnlyPins {
			return problem
		}
	}
	// The lockfile is the same on a machine that disables the plugin, or cannot run
	// it, as on one that runs it. If no system can read it, that is for whoever enables it to hear.
	for _, system := range schema.Systems() {
		if system == j.System && problem != nil {
			continue
		}
		if c, err := j.contractFor(ctx, t, system); err == nil {
			if j.opt.OnlyPins {
				j.Contract = c
			}
			return j.pinDeps(ctx, t, c, update)
		}
	}
	return cmp.Or(ctx.Err(), problem)
}

func (j *job) contractFor(ctx context.Context, t trees, system schema.System) (*schema.Contract, error) {
	if err := j.checkPlatform(system); err != nil {
		return nil, err
	}
	opt := contract.Options{Rev: j.Pin.Rev, Name: t.name, UseNix: j.Config.UseNix}
	opt.System = system
	if j.Dev {
		opt.Rev = ""
	}
	if t.published == "" || !usesNPM(j.Pin, system) {
		return j.readContract(ctx, t.main, opt)
	}
	commands, err := j.readPublished(ctx, t, system)
	if err != nil || t.main == "" {
		return commands, err
	}
	opt.SkillsOnly = true
	skills, err := j.readContract(ctx, t.main, opt)
	if err != nil {
		return nil, err
	}
	paired := *commands
	paired.Name, paired.Root, paired.Skills = j.Config.Name, skills.Root, skills.Skills
	if entry, err := catalog.Find(j.Config.Name); err == nil {
		paired.Needs.StateDirs = entry.Needs.StateDirs
	}
	return &paired, nil
}

func (j *job) readPublished(ctx context.Context, t trees, system schema.System) (*schema.Contract, error) {
	opt := contract.Options{Name: t.name, Published: true}
	opt.System = system
	return j.readContract(ctx, t.published, opt)
}

// checkPlatform refuses a first-party plugin on a system that it was not made for.
func (j *job) checkPlatform(system schema.System) error {
	if !j.Config.FirstParty || j.Dev {
		return nil
	}
	entry, err := catalog.Find(j.Config.Name)
	if err != nil || slices.Contains(entry.Systems, system) {
		return nil //nolint:nilerr // a plugin that has left the catalog lives on by its pin
	}
	if !slices.ContainsFunc(entry.Systems, func(s schema.System) bool { return s.OS() != "darwin" }) {
		return schema.Errorf("it runs only on macOS (%s), and this is %s", schema.JoinSystems(entry.Systems), system).
			At(j.Config.Pos).Fixf("To keep it for your Macs, add to its block:\n  enable = os == \"darwin\"")
	}
	return schema.Errorf("it runs only on %s, and this is %s", schema.JoinSystems(entry.Systems), system).
		At(j.Config.Pos).Fixf("Switch it off for this platform with `enable` and the variables os and arch.")
}

// readContract is contract.Read, remembered.
func (j *job) readContract(ctx context.Context, dir schema.Path, opt contract.Options) (*schema.Contract, error) {
	key := fmt.Sprint(dir, "|", opt.System, "|", opt.Rev, "|", opt.Name, "|", opt.UseNix, opt.Published, opt.SkillsOnly)
	usable := func(read memoContract) bool {
		return !slices.ContainsFunc(read.Inputs, func(e store.Entry) bool { return !j.Store.Has(e) })
	}
	read, err := j.Memo.contract(key, usable, func() (read memoContract, err error) {
		opt.Offline = j.Offline
		opt.Options = flake.Options{Store: j.Store, System: opt.System, Fetch: func(ctx context.Context, src schema.Source) (schema.Path, error) {
			entry, err := j.fetchInput(ctx, src)
			if err != nil {
				return "", err
			}
			read.Inputs = append(read.Inputs, entry)
			return schema.TreePath(string(entry)), nil
		}}
		read.Contract, err = contract.Read(ctx, dir, opt)
		return read, err
	})
	if err != nil {
		return nil, err
	}
	j.Trees = append(j.Trees, read.Inputs...)
	return read.Contract, nil
}
