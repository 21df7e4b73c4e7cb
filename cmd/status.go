package cmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/generations/procs"
	"clawd/resolve"
	"clawd/resolve/web"
	"clawd/schema"
)

type statusReport struct {
	Config     string          `json:"config"`
	Generation int             `json:"generation"`
	LockFresh  bool            `json:"lockFresh"`
	UpToDate   bool            `json:"upToDate"`
	Hosts      []string        `json:"hosts"`
	Changes    []diff.Change   `json:"changes"`
	Missing    []string        `json:"missingLinks"`
	Problems   []*schema.Error `json:"problems"`
	Processes  []oldProcess    `json:"oldProcesses"`
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Compare the config, the lockfile and what is live",
		Long: `Say whether the lockfile matches the config, what apply would change or refuse,
and which processes still run from an older generation. It uses no network.`,
		Example: "  clawd status",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return a.status(c.Context()) },
	}
}

func (a *app) status(ctx context.Context) error {
	s, in, err := a.begin(ctx, beginOptions{system: schema.ThisSystem(), readOnly: true})
	if err != nil {
		return err
	}
	defer s.close()
	running := s.running(procs.Thorough)
	r := statusReport{Config: in.cfg.Path}
	stale := (&resolve.Resolver{Home: s.home}).CheckFresh(in.cfg, in.lock)
	r.LockFresh = stale == nil

	p, planned := s.inspect(ctx, in)
	plugins, err := installed(p.current)
	if err != nil {
		return err
	}
	if p.change != nil {
		r.UpToDate, r.Changes, r.Missing = p.change.Empty() && r.LockFresh, p.changes, p.change.Repairs
	}
	unfetched := 0
	for _, problem := range schema.Problems(errors.Join(stale, planned)) {
		if errors.Is(problem, web.ErrOffline) {
			unfetched++
		} else {
			r.Problems = append(r.Problems, problem)
		}
	}
	if p.set != nil {
		for _, h := range p.set.Hosts() {
			r.Hosts = append(r.Hosts, h.String())
		}
	}
	live := "nothing yet"
	if p.current != nil {
		r.Generation, r.Processes = p.current.Number, s.oldProcesses(p.current, running())
		live = fmt.Sprintf("generation %d, with %s", r.Generation, ui.Count(len(plugins), "plugin"))
		if realPath(p.current.ConfigPath) != in.cfg.Path {
			live += ", from " + s.ui.Path(p.current.ConfigPath)
		}
	}
	r.Hosts, r.Changes, r.Missing, r.Problems, r.Processes = orEmpty(r.Hosts), orEmpty(r.Changes), orEmpty(r.Missing), orEmpty(r.Problems), orEmpty(r.Processes)
	if done, err := s.ui.Report(r); done {
		return err
	}

	lock := "matches the config"
	if !r.LockFresh {
		lock = "stale"
	}
	s.printFields("config", s.ui.Path(r.Config), "lock", lock, "live", live, "hosts", strings.Join(r.Hosts, ", "))
	s.printChanges(r.Changes)
	for _, path := range r.Missing {
		s.ui.Printf("  %s %s is missing", ui.Bad("!"), s.ui.Path(path))
	}
	for _, problem := range r.Problems {
		s.ui.Problem(problem, true)
	}
	switch {
	case r.UpToDate:
		s.ui.Printf("Everything is up to date.")
	case unfetched > 0:
		s.ui.Printf("%s not been fetched. To catch up: clawd apply", map[bool]string{true: "1 plugin has", false: fmt.Sprint(unfetched, " plugins have")}[unfetched == 1])
	default:
		s.ui.Printf("What is live differs from the config. To catch up: clawd apply")
	}
	s.printOldProcesses(r.Processes)
	return nil
}
