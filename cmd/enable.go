package cmd

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clawd/schema"
	"clawd/schema/edit"
)

// enableCommand returns enable or disable.
func (a *app) enableCommand(on bool) *cobra.Command {
	c := &cobra.Command{
		Use:               "enable <plugin>...",
		Short:             "Switch plugins on",
		Long:              "Switch plugins on and apply the config. A first-party one is added if need be.",
		Example:           "  clawd enable summarize",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeSwitchable(on),
	}
	if !on {
		c.Use, c.Short, c.Example = "disable <plugin>...", "Switch plugins off, keeping their pins", "  clawd disable padel"
		c.Long = "Switch plugins off and apply the config. Their blocks and pins stay."
	}
	opt := newEditOptions(c)
	opt.create = on
	c.RunE = func(c *cobra.Command, names []string) error {
		var lost []string
		err := a.editConfig(c.Context(), opt, func(cfg *schema.Config) ([]byte, error) {
			text := cfg.Text
			lost = nil
			for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
				plugin, err := findPlugin(cfg, name)
				if err == nil {
					if line := plugin.AttrPos["enable"].Text; plugin.Enable != on && regexp.MustCompile(`enable\s*=[^#]*\b(os|arch)\b`).MatchString(line) {
						lost = append(lost, name+" no longer depends on the platform. Its block had: "+strings.TrimSpace(line))
					}
					text, err = switchPlugin(text, plugin, on)
				} else if on && isFirstParty(name) {
					text, err = edit.Add(orStarter(text, false), edit.Block{Name: name}), nil
				}
				if err != nil {
					return nil, err
				}
			}
			return text, nil
		})
		if err != nil {
			return err
		}
		for _, note := range lost {
			a.ui.Notef("%s", note)
		}
		return nil
	}
	return c
}

// switchPlugin leaves an expression such as os == "darwin" alone where it gives the wanted answer.
func switchPlugin(text []byte, plugin *schema.PluginConfig, on bool) ([]byte, error) {
	if plugin.Enable == on {
		return text, nil
	}
	return edit.SetEnable(text, plugin.Name, on)
}
