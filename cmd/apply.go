package cmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"clawd/activate/diff"
	"clawd/generations"
	"clawd/generations/procs"
	"clawd/schema"
)

type applyOptions struct {
	planOptions
	dryRun       bool
	takeOver     bool // --switch
	edit         editFunc
	create       bool
	replace      int // a generation that --watch made, which the next one takes the place of
	silentIfSame bool
}

func newApplyOptions() applyOptions {
	var opt applyOptions
	opt.system, opt.build = schema.ThisSystem(), true
	return opt
}

// switchFlags are those of every command that ends in a switch.
func (opt *applyOptions) switchFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&opt.offline, "offline", false, "use no network")
	flags.BoolVar(&opt.takeOver, "switch", false, "replace a set that came from another config")
	flags.BoolVar(&opt.backup, "backup", false, "move files that are in the way to the backups folder")
}

func (a *app) applyCommand() *cobra.Command {
	opt := newApplyOptions()
	var build, ci, watch bool
	var system string
	var dev []string
	c := &cobra.Command{
		Use:   "apply",
		Short: "Make the config's plugins live",
		Long: `Pin what is new, check every need, build, and switch the hosts to the result in
one step. If anything fails, nothing is changed. Pins that exist do not move.`,
		Example: `  clawd apply
  clawd apply --dry-run --ci --system aarch64-darwin
  clawd apply --watch --dev padel=../padel-cli`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if system != "" {
				if opt.system, err = schema.ParseSystem(system); err != nil {
					return usageError{err}
				}
			}
			foreign := opt.system != schema.ThisSystem()
			switch {
			case !opt.dryRun && (ci || system != ""):
				return usagef("--ci and --system only check a config, so they need --dry-run")
			case foreign && build:
				return usagef("--build cannot build for %s on %s", opt.system, schema.ThisSystem())
			}
			opt.blind, opt.Frozen, opt.build = ci || foreign, opt.Frozen || ci, build || !opt.dryRun
			if opt.Dev, err = a.parseDev(dev); err != nil {
				return err
			}
			if watch {
				return a.watch(c.Context(), opt)
			}
			if !opt.dryRun && !opt.rebuild && len(dev) == 0 {
				if live := a.settled(c.Context()); live != nil {
					return a.reportSettled(live)
				}
			}
			_, err = a.apply(c.Context(), opt)
			return err
		},
	}
	flags := c.Flags()
	flags.BoolVarP(&opt.dryRun, "dry-run", "n", false, "show the plan and run the checks, but change nothing")
	flags.BoolVar(&build, "build", false, "with --dry-run: build too, to check what that reveals")
	flags.BoolVar(&opt.Frozen, "frozen", false, "fail if the lockfile is missing or stale")
	flags.BoolVar(&ci, "ci", false, "with --dry-run: frozen, and blind to this machine")
	flags.StringVar(&system, "system", "", "with --dry-run: check for another `platform`")
	flags.BoolVar(&opt.rebuild, "rebuild", false, "build every package again with today's toolchain")
	flags.BoolVarP(&watch, "watch", "w", false, "apply again when the config or a folder changes")
	flags.StringArrayVar(&dev, "dev", nil, "use a checkout for a plugin in this run (`name=dir`)")
	opt.switchFlags(flags)
	c.MarkFlagsMutuallyExclusive("watch", "dry-run")
	completeSystems(c)
	_ = c.RegisterFlagCompletionFunc("dev", a.completeDev) // the flag is defined above
	return c
}

func (a *app) parseDev(specs []string) (map[string]string, error) {
	dev := map[string]string{}
	for _, spec := range specs {
		name, dir, _ := strings.Cut(spec, "=")
		if name == "" || dir == "" {
			return nil, usagef("--dev takes name=dir, not %q", spec)
		}
		dev[name] = a.abs(strings.TrimPrefix(dir, "path:"))
	}
	return dev, nil
}

func (a *app) checkDev(cfg *schema.Config, name, dir string) error {
	plugin, err := findPlugin(cfg, name)
	if err != nil {
		return err
	}
	if !plugin.Enable {
		return schema.Errorf("--dev names %s, which is disabled", name).At(plugin.PosOf("enable")).Fixf("To switch it on: clawd enable %s", name)
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return schema.Errorf("--dev names the folder %s, which does not exist", a.ui.Path(dir)).Fixf("Correct the path. A relative one starts at the working directory.")
	}
	return nil
}

// apply takes the config to a live generation. The plan that it returns may be partial, or nil.
func (a *app) apply(ctx context.Context, opt applyOptions) (*plan, error) {
	began := time.Now()
	s, in, err := a.begin(ctx, beginOptions{system: opt.system, readOnly: opt.dryRun, edit: opt.edit, create: opt.create})
	if err != nil {
		return nil, unchanged(err)
	}
	defer s.close()

	p, err := s.look(opt.blind)
	if err == nil {
		err = s.checkIntent(ctx, p, in, opt)
	}
	if err == nil {
		err = s.plan(ctx, p, in, opt.planOptions)
	}
	if err == nil && p.change != nil {
		err = p.change.Err(opt.backup)
	}
	if err != nil {
		return p, unchanged(err)
	}

	lock := p.resolved.Lock
	if len(opt.Dev) > 0 {
		lock = nil
	}
	edits := in.edits(lock)
	if opt.dryRun {
		return p, s.reportDryRun(p, edits)
	}
	// A run with nothing to do writes nothing, not even a stamp.
	stamp := (!p.change.Empty() || p.change.StaleCache || p.refilled || len(edits) > 0) && p.stampable(began)
	running := func() []generations.Process { return nil }
	if slices.ContainsFunc(p.changes, func(c diff.Change) bool { return c.Kind != diff.Added }) {
		running = s.running(procs.Glance)
	}
	replace := p.current != nil && p.current.Number == opt.replace
	result, err := s.switchTo(ctx, p.change, generations.SwitchOptions{Backup: opt.backup, Edits: edits, Replace: replace})
	if err != nil {
		return p, err
	}
	p.live = result.Generation
	if err := p.set.Seed(); err != nil {
		return p, err
	}
	if stamp {
		s.stamp(p, in, edits, began)
	}
	if opt.silentIfSame && p.change.Empty() {
		return p, nil
	}
	return p, s.reportApplied(p, result, running())
}

var errOtherConfig = errors.New("the live plugins came from another config")

// checkIntent stops a run that the user is unlikely to have meant.
func (s *session) checkIntent(ctx context.Context, p *plan, in *inputs, opt applyOptions) error {
	for name, dir := range opt.Dev {
		if err := s.checkDev(in.cfg, name, dir); err != nil {
			return err
		}
	}
	if p.current == nil || opt.takeOver || p.current.ConfigPath == in.cfg.Path || realPath(p.current.ConfigPath) == in.cfg.Path {
		return nil
	}
	if live, err := installed(p.current); err != nil || len(live) == 0 {
		return err
	}
	from, to := s.ui.Path(p.current.ConfigPath), s.ui.Path(in.cfg.Path)
	if opt.dryRun {
		s.ui.Notef("the live plugins came from %s, so applying %s will take --switch.", from, to)
		return nil
	}
	if yes, err := s.ui.Confirm(ctx, "The live plugins came from %s.\nReplace them with those of %s?", from, to); yes || err != nil {
		return err
	}
	return schema.Errorf("%w, %s", errOtherConfig, from).
		Fixf("To replace them with those of %s, add --switch.\nTo install beside them, put scope = \"project\" in it.", to)
}
