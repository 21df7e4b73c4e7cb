package cmd

import (
	"context"

	"github.com/spf13/cobra"
)

// editOptions are those of the commands that edit the config and then apply it.
type editOptions struct {
	applyOptions
	noApply bool
}

func newEditOptions(c *cobra.Command) *editOptions {
	opt := &editOptions{applyOptions: newApplyOptions()}
	c.Flags().BoolVar(&opt.noApply, "no-apply", false, "only edit the config")
	opt.switchFlags(c.Flags())
	return opt
}

// editConfig applies the edited config. The file is written with the switch, so it stays as it was if that fails.
func (a *app) editConfig(ctx context.Context, opt *editOptions, edit editFunc) error {
	opt.edit = edit
	if !opt.noApply {
		_, err := a.apply(ctx, opt.applyOptions)
		return err
	}
	s, in, err := a.begin(ctx, beginOptions{system: opt.system, edit: edit, create: opt.create})
	if err != nil {
		return unchanged(err)
	}
	defer s.close()
	wrote, err := s.writeFiles(ctx, in, nil)
	if err != nil {
		return err
	}
	if wrote {
		s.ui.Donef("Wrote %s. To make it live: clawd apply", s.ui.Path(in.cfg.Path))
	} else {
		s.ui.Donef("%s already says so.", s.ui.Path(in.cfg.Path))
	}
	_, err = s.ui.Report(map[string]any{"config": in.cfg.Path, "changed": wrote})
	return err
}
