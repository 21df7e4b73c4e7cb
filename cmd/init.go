package cmd

import (
	"github.com/spf13/cobra"

	"clawd/schema"
)

const starter = `# The plugins that clawd installs. Change the list with ` + "`clawd add`" + `, or by hand
# and then ` + "`clawd apply`" + `. Keep clawd.lock with this file.
`

// orStarter returns a config's text, or that of a new one if there is none.
func orStarter(text []byte, project bool) []byte {
	switch {
	case text != nil:
		return text
	case project:
		return []byte(starter + "\nscope = \"project\"\n")
	}
	return []byte(starter)
}

func (a *app) initCommand() *cobra.Command {
	var project bool
	c := &cobra.Command{
		Use:   "init",
		Short: "Create an empty config",
		Long: `Create an empty config in ~/.config/clawd, or where --config says. With
--project it is created in this folder, and its plugins are installed here.`,
		Example: "  clawd init\n  clawd init --project",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if project && a.namedConfig() == "" {
				a.configFlag = schema.ConfigName
			}
			s, in, err := a.begin(c.Context(), beginOptions{system: schema.ThisSystem(), create: true, edit: func(cfg *schema.Config) ([]byte, error) {
				if cfg.Text != nil {
					return nil, schema.Errorf("there is a config already: %s", a.ui.Path(cfg.Path)).Fixf("Add to it with `clawd add <plugin>`.")
				}
				return orStarter(nil, project), nil
			}})
			if err != nil {
				return unchanged(err)
			}
			defer s.close()
			if _, err := s.writeFiles(c.Context(), in, nil); err != nil {
				return err
			}
			a.ui.Donef("Created %s. Next: clawd add <plugin>", a.ui.Path(in.cfg.Path))
			_, err = a.ui.Report(map[string]string{"config": in.cfg.Path})
			return err
		},
	}
	c.Flags().BoolVar(&project, "project", false, "make it a project's config, in this folder")
	return c
}
