package cmd

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"clawd/build"
	"clawd/generations"
	"clawd/generations/store"
	"clawd/resolve"
	"clawd/resolve/git"
	"clawd/resolve/npm"
	"clawd/resolve/web"
	"clawd/schema"
)

// session is one run's hold on clawd's home, and on a profile in it.
type session struct {
	*app
	*generations.Home
	profile *generations.Profile
	unlock  func()
}

func (a *app) open(ctx context.Context, exclusive bool) (*session, error) {
	home, err := generations.Open(ctx, a.clawdHome(), store.Options{
		Exclusive: exclusive,
		Waiting:   func(whom string) { a.ui.Logf("Waiting for %s.", whom) },
	})
	if err != nil {
		return nil, err
	}
	return &session{app: a, Home: home, unlock: func() {}}, nil
}

// hold makes id the session's profile. Unless the run only reads, it waits to have it alone.
func (s *session) hold(ctx context.Context, id string, readOnly bool) error {
	s.unlock()
	s.profile, s.unlock = s.Profile(id), func() {}
	if readOnly {
		return nil
	}
	unlock, err := s.profile.Lock(ctx)
	if err == nil {
		s.unlock = unlock
	}
	return err
}

func (s *session) close() {
	s.unlock()
	if err := s.Close(); err != nil {
		s.ui.Error(err)
	}
}

// switchTo carries out a change. Its error says whether the switch took place.
func (s *session) switchTo(ctx context.Context, change *generations.Change, opt generations.SwitchOptions) (*generations.Result, error) {
	result, err := s.profile.Switch(ctx, change, opt)
	if result == nil {
		err = unchanged(err)
	}
	return result, err
}

func profileID(cfg *schema.Config) string {
	if cfg.Project {
		return generations.ProjectID(filepath.Dir(cfg.Path))
	}
	return generations.User
}

// openProfile is for the commands that work without a config, or with a broken
// one. They mean the project's profile where the config that they find has one.
func (a *app) openProfile(ctx context.Context, readOnly bool) (*session, error) {
	s, err := a.open(ctx, false)
	if err != nil {
		return nil, err
	}
	if err = s.hold(ctx, s.guessProfile(), readOnly); err == nil {
		err = s.checkNamedConfig()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// checkNamedConfig keeps a slip in a project's path from meaning the user's profile.
// A config that is gone still stands for the generations that it made.
func (s *session) checkNamedConfig() error {
	if s.namedConfig() == "" || s.profile.ID != generations.User {
		return nil
	}
	path := s.configPath()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	all, _ := s.profile.List() // the command reports a history that cannot be read
	if len(all) == 0 || slices.ContainsFunc(all, func(g *generations.Generation) bool {
		return g.ConfigPath == path || filepath.Dir(g.ConfigPath) == path
	}) {
		return nil
	}
	_, err := s.readConfig(path)
	return err
}

func (s *session) guessProfile() string {
	path := s.configPath()
	project := generations.ProjectID(filepath.Dir(path))
	_, err := os.Lstat(filepath.Dir(s.Profile(project).CurrentPath()))
	used := err == nil
	if text, err := schema.ReadFile(path); err == nil && (used || bytes.Contains(schema.Text(text), []byte("scope"))) {
		if cfg, err := s.parseConfig(path, text, schema.ThisSystem()); err == nil {
			return profileID(cfg)
		}
		used = used || regexp.MustCompile(`(?m)^\s*scope\s*=\s*"project"`).Match(schema.Text(text))
	}
	if used {
		return project
	}
	return generations.User
}

// inputs are the two files that a run starts from.
type inputs struct {
	cfg      *schema.Config // after any edit
	cfgText  []byte         // on disk; nil if there is no file
	lock     *schema.Lock
	lockText []byte // likewise
}

// editFunc returns a config's new text. cfg is empty where there is no file yet.
type editFunc func(cfg *schema.Config) ([]byte, error)

type beginOptions struct {
	system   schema.System
	readOnly bool
	edit     editFunc
	create   bool // a missing config is an empty one
	anyLock  bool // a lockfile that cannot be parsed is an empty one, unless a newer clawd wrote it
}

// begin opens the config's profile and reads the config and lockfile. They are
// read again once the profile is held: the run that we waited for, or one that
// was cut off and has just been finished, may have changed them.
func (a *app) begin(ctx context.Context, opt beginOptions) (*session, *inputs, error) {
	in, err := a.readInputs(nil, opt)
	if err != nil && (opt.readOnly || !generations.Exists(a.clawdHome())) {
		return nil, nil, err
	}
	s, err := a.open(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	for held := ""; err == nil; {
		var id string
		if in != nil {
			id = profileID(in.cfg)
		} else {
			id = s.guessProfile()
		}
		if id == held {
			break
		}
		if held, err = id, s.hold(ctx, id, opt.readOnly); err == nil && !opt.readOnly {
			in, err = a.readInputs(in, opt)
		}
	}
	if err == nil {
		in.lock, in.lockText, err = readLock(resolve.LockPath(in.cfg.Path))
		if err != nil && in.lockText != nil && opt.anyLock && !errors.Is(err, schema.ErrNewerLock) {
			in.lock, err = &schema.Lock{}, nil
		}
	}
	if err != nil {
		s.close()
		return nil, nil, err
	}
	return s, in, nil
}

// readInputs reads and edits the config, unless it is still what known was made from.
func (a *app) readInputs(known *inputs, opt beginOptions) (*inputs, error) {
	path := a.configPath()
	text, err := a.readConfig(path)
	if err != nil && (!opt.create || !errors.Is(err, errNoConfig)) {
		return nil, err
	}
	if known != nil && known.cfg.Path == path && bytes.Equal(known.cfgText, text) {
		return known, nil
	}
	cfg, err := a.parseConfig(path, text, opt.system)
	if err == nil && opt.edit != nil {
		var edited []byte
		if edited, err = opt.edit(cfg); err == nil {
			cfg, err = a.parseConfig(path, edited, opt.system)
		}
	}
	if err != nil {
		return nil, err
	}
	return &inputs{cfg: cfg, cfgText: text}, nil
}

// edits returns the writes that make the files say what the run was made from. lock may be nil.
func (in *inputs) edits(lock *schema.Lock) []generations.Edit {
	var edits []generations.Edit
	if !bytes.Equal(in.cfgText, in.cfg.Text) {
		edits = append(edits, generations.Edit{Path: in.cfg.Path, Old: in.cfgText, New: in.cfg.Text})
	}
	if lock == nil {
		return edits
	}
	// A lockfile that says the same in other bytes, such as with CRLF, is left alone.
	if text := lock.Marshal(); in.lockText == nil || !bytes.Equal(text, in.lockText) && !bytes.Equal(text, in.lock.Marshal()) {
		edits = append(edits, generations.Edit{Path: resolve.LockPath(in.cfg.Path), Old: in.lockText, New: text})
	}
	return edits
}

// tools are the stages that can reach the network. They cost nothing until they are used.
type tools struct {
	resolver *resolve.Resolver
	builder  *build.Builder
}

type toolOptions struct {
	system           schema.System
	offline, rebuild bool
	memoFrom         *generations.Generation
}

func (s *session) tools(cfg *schema.Config, opt toolOptions) (*tools, error) {
	var stall time.Duration
	if text := os.Getenv("CLAWD_NETWORK_TIMEOUT"); text != "" {
		var err error
		if stall, err = time.ParseDuration(text); err != nil || stall <= 0 {
			return nil, schema.Errorf("CLAWD_NETWORK_TIMEOUT is %q, which is not a length of time", text).Fixf("Use a value such as 90s.")
		}
	}
	var memo []byte
	if opt.memoFrom != nil {
		memo, _ = opt.memoFrom.ReadFile(resolve.MemoName) // without it the run is only slower
	}
	w := web.New(web.Options{Mirrors: cfg.Mirrors, Offline: opt.offline, Stall: stall})
	g, n := git.New(s.Store, w), npm.New(s.Store, w, opt.offline)
	return &tools{
		resolver: &resolve.Resolver{
			Store: s.Store, Git: g, NPM: n, System: opt.system, Home: s.home, Offline: opt.offline,
			Memo: resolve.LoadMemo(memo, program()), Progress: s.ui.Progress,
		},
		builder: build.New(build.Options{
			Store: s.Store, Web: w, Git: g, NPM: n, Offline: opt.offline, Rebuild: opt.rebuild,
			Hidden: resolve.SecretFiles(cfg), Progress: s.ui.Progress, Verbose: s.ui.BuildLog(),
		}),
	}, nil
}
