package cmd

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clawd/activate"
	"clawd/cmd/ui"
	"clawd/generations"
	"clawd/resolve"
	"clawd/schema"
	"clawd/schema/catalog"
)

type listed struct {
	Name      string   `json:"name"`
	Source    string   `json:"source"`
	Rev       string   `json:"rev"` // of what is live, or else of the pin
	Pinned    string   `json:"pinned"`
	Enabled   bool     `json:"enabled"`
	Installed bool     `json:"installed"`
	Commands  []string `json:"commands"`
	Skills    []string `json:"skills"`
}

func (a *app) listCommand() *cobra.Command {
	var available bool
	c := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the plugins",
		Long:    "List the config's plugins, with the revision, commands and skills that are live.",
		Example: "  clawd list\n  clawd list --available",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if available {
				return a.listAvailable()
			}
			return a.list(c.Context())
		},
	}
	c.Flags().BoolVar(&available, "available", false, "list the first-party plugins instead")
	return c
}

func (a *app) list(ctx context.Context) error {
	plugins, err := a.listPlugins(ctx)
	if err != nil {
		return err
	}
	if done, err := a.ui.Report(plugins); done {
		return err
	}
	if len(plugins) == 0 {
		a.ui.Donef("There are no plugins yet. Try `clawd list --available`, then `clawd add <plugin>`.")
	}
	var rows [][]ui.Styled
	for _, p := range plugins {
		rev, state := shortRev(p.Rev), ui.Plain(contents(p.Commands, len(p.Skills), false))
		switch {
		case !p.Enabled && !p.Installed:
			state = ui.Faint("disabled")
		case !p.Installed:
			state = ui.Warn("not applied")
		}
		if p.Rev == "" && !p.Installed {
			rev = "-"
		}
		rows = append(rows, []ui.Styled{ui.Bold(p.Name), ui.Plain(rev), state})
	}
	a.ui.Table("  ", rows)
	return nil
}

// listPlugins merges the config with the live generation. With no config it lists what is live.
func (a *app) listPlugins(ctx context.Context) ([]listed, error) {
	cfg, err := a.loadConfig()
	if err != nil && (!errors.Is(err, errNoConfig) || a.namedConfig() != "") {
		return nil, err
	}
	var live []schema.Installed
	if generations.Exists(a.clawdHome()) {
		s, err := a.openProfile(ctx, true)
		if err != nil {
			return nil, err
		}
		defer s.close()
		p, err := s.look(false)
		if err != nil {
			return nil, err
		}
		if cfg == nil || p.current != nil && realPath(p.current.ConfigPath) == cfg.Path {
			if live, err = installed(p.current); err != nil {
				return nil, err
			}
		}
	}

	byName := map[string]*listed{}
	if cfg != nil {
		lock, _, err := readLock(resolve.LockPath(cfg.Path))
		if err != nil {
			return nil, err
		}
		for _, p := range cfg.Plugins {
			rev := activate.RevOf(lock.Plugins[p.Name])
			byName[p.Name] = &listed{Name: p.Name, Source: activate.SourceOf(&p), Rev: rev, Pinned: rev, Enabled: p.Enable}
		}
	}
	for _, in := range live {
		p := byName[in.Name]
		if p == nil {
			p = &listed{Name: in.Name, Source: in.Source, Enabled: true}
			byName[in.Name] = p
		}
		p.Rev, p.Installed, p.Commands = in.Rev, true, in.Commands
		for _, skill := range in.Skills {
			p.Skills = append(p.Skills, skill.Folder)
		}
	}
	plugins := []listed{}
	for _, p := range byName {
		p.Commands, p.Skills = orEmpty(p.Commands), orEmpty(p.Skills)
		plugins = append(plugins, *p)
	}
	slices.SortFunc(plugins, func(a, b listed) int { return strings.Compare(a.Name, b.Name) })
	return plugins, nil
}

// orEmpty keeps a list from showing as null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

type available struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Platforms   []schema.System `json:"platforms"`
	Commands    []string        `json:"commands"`
	Needs       schema.Needs    `json:"needs"`
}

func (a *app) listAvailable() error {
	var all []available
	var rows [][]ui.Styled
	for _, e := range catalog.All() {
		needs := schema.Needs{StateDirs: orEmpty(e.Needs.StateDirs), RequiredEnv: orEmpty(e.Needs.RequiredEnv), Commands: orEmpty(e.Needs.Commands)}
		all = append(all, available{e.Name, e.Description, e.Systems, e.Commands, needs})
		facts := schema.JoinSystems(e.Systems)
		if wants := slices.Concat(e.Needs.RequiredEnv, e.Needs.Commands); len(wants) > 0 {
			facts += " · needs " + strings.Join(wants, ", ")
		}
		name := ui.Bold(e.Name)
		if !slices.Contains(e.Systems, schema.ThisSystem()) {
			name, facts = ui.Faint(e.Name), "only "+facts
		}
		rows = append(rows, []ui.Styled{name, ui.Plain(e.Description)}, []ui.Styled{ui.Plain(""), ui.Faint(facts)})
	}
	a.ui.Table("  ", rows)
	a.ui.Donef("To switch one on: clawd add <name>")
	_, err := a.ui.Report(all)
	return err
}
