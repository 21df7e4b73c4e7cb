package cmd

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clawd/activate"
	"clawd/cmd/ui"
	"clawd/resolve"
	"clawd/schema"
)

type infoReport struct {
	listed
	Description string          `json:"description"`
	Version     string          `json:"version"`
	Hash        string          `json:"hash"`
	Contract    string          `json:"contract"`
	StateDirs   []string        `json:"stateDirs"`
	Needs       []activate.Need `json:"needs"`
}

func (a *app) infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "info <plugin>",
		Short: "Show a plugin's source, pin, commands, skills and needs",
		Long: `Show a plugin of the config, with each of its needs and how that is met. A
secret's value is never shown. A first-party plugin need not be in the config.`,
		Example:           "  clawd info padel",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completePlugins(nil),
		RunE:              func(c *cobra.Command, args []string) error { return a.info(c.Context(), args[0]) },
	}
}

func (a *app) info(ctx context.Context, name string) error {
	plugins, err := a.listPlugins(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(plugins, func(p listed) bool { return p.Name == name })
	if at < 0 && isFirstParty(name) {
		return a.check(ctx, name, schema.ThisSystem())
	}
	s, in, err := a.begin(ctx, beginOptions{system: schema.ThisSystem(), readOnly: true})
	if err != nil {
		return err
	}
	defer s.close()
	cfg, err := findPlugin(in.cfg, name)
	if err != nil {
		return err
	}
	// Other plugins may supply its commands, so those that are live stay in the plan.
	cfg.Enable = true
	in.cfg.Plugins = slices.DeleteFunc(in.cfg.Plugins, func(p schema.PluginConfig) bool {
		i, found := slices.BinarySearchFunc(plugins, p.Name, func(l listed, name string) int { return strings.Compare(l.Name, name) })
		return p.Name != name && (!found || !plugins[i].Installed)
	})
	p, err := s.look(false)
	if err != nil {
		return err
	}
	if err := s.plan(ctx, p, in, planOptions{toolOptions: toolOptions{system: schema.ThisSystem()}}); p.set == nil {
		return err // unmet needs are no error here: they are what is shown
	}

	plugin := p.resolved.Plugins[slices.IndexFunc(p.resolved.Plugins, func(p *resolve.Plugin) bool { return p.Config.Name == name })]
	c := plugin.Contract
	r := infoReport{plugins[at], c.Description, c.Version, plugin.Pin.Hash, c.Origin, orEmpty(c.Needs.StateDirs), orEmpty(p.set.Needs()[name])}
	if !r.Installed {
		r.Commands = orEmpty(slices.Sorted(maps.Keys(c.Bin)))
		for _, skill := range c.Skills {
			if plugin.Config.Skills.Selects(skill.Folder, skill.Meta.Name) {
				r.Skills = append(r.Skills, skill.Folder)
			}
		}
	}
	a.printInfo(r)
	_, err = a.ui.Report(r)
	return err
}

func (a *app) printInfo(r infoReport) {
	state := "live"
	switch {
	case r.Installed && r.Rev != r.Pinned:
		state = "live at " + shortRev(r.Rev) + ", which is not the pin"
	case !r.Installed && !r.Enabled:
		state = "disabled"
	case !r.Installed:
		state = "not applied"
	}
	a.printTitle(r.Name, r.Version)
	a.printFields("about", r.Description, "source", r.Source, "pin", r.Pinned, "hash", r.Hash, "state", state, "contract", r.Contract,
		"commands", strings.Join(r.Commands, ", "), "skills", strings.Join(r.Skills, ", "), "state dirs", homeDirs(r.StateDirs))
	if len(r.Needs) == 0 {
		return
	}
	a.ui.Printf("%s", ui.Bold("Needs"))
	var rows [][]ui.Styled
	for _, need := range r.Needs {
		met := ui.Good("✓")
		if need.MetBy == "" {
			met = ui.Bad("✗")
		}
		rows = append(rows, []ui.Styled{met, ui.Plain(need.Name), ui.Faint(cmp.Or(need.MetBy, "not met"))})
	}
	a.ui.Table("  ", rows)
}

func (a *app) printTitle(name, version string) {
	a.ui.Table("", [][]ui.Styled{{ui.Bold(name), ui.Plain(version)}})
}

// printFields prints labels and values in turn, leaving out the empty ones.
func (a *app) printFields(fields ...string) {
	var rows [][]ui.Styled
	for field := range slices.Chunk(fields, 2) {
		if field[1] != "" {
			rows = append(rows, []ui.Styled{ui.Faint(field[0]), ui.Plain(field[1])})
		}
	}
	a.ui.Table("  ", rows)
}

func homeDirs(dirs []string) string {
	if len(dirs) == 0 {
		return ""
	}
	return "~/" + strings.Join(dirs, ", ~/")
}
