package cmd

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"clawd/activate"
	"clawd/schema"
	"clawd/schema/edit"
)

func (a *app) addCommand(verb string) *cobra.Command {
	var block edit.Block
	var env, secrets, settings []string
	c := &cobra.Command{
		Use:   verb + " <source or first-party name>",
		Short: "Add a plugin and make it live",
		Long: `Add a plugin to the config, which is created if there is none, and apply it. If
that fails the config stays as it was. On a terminal, clawd asks for each
missing variable and keeps it under ~/.secrets/clawd, where only you can read.`,
		Example: `  clawd add summarize
  clawd add github:joshp123/padel-cli --env PADEL_AUTH_FILE=~/.secrets/padel
  clawd add anthropics/skills --skill pdf --skill docx
  clawd add ./voice-call --set port=3334 --secret TWILIO_TOKEN=~/.secrets/twilio`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
	}
	if verb == "install" {
		c.Example = "  clawd plugins install summarize"
	}
	opt := newEditOptions(c)
	flags := c.Flags()
	flags.StringVar(&block.Name, "name", "", "the `name` to install it under (default: its own)")
	flags.StringArrayVarP(&env, "env", "e", nil, "set a variable for its commands (`NAME=value`)")
	flags.StringArrayVarP(&secrets, "secret", "s", nil, "read a variable from a file at each call (`NAME=file`)")
	flags.StringArrayVar(&settings, "set", nil, "give a setting, as JSON or plain text (`key=value`)")
	flags.StringSliceVar(&block.PassEnv, "pass-env", nil, "take a `variable` from the agent's environment")
	flags.StringSliceVar(&block.Skills, "skill", nil, "install only the skills that match this `glob`")
	flags.StringSliceVar(&block.Without, "without", nil, "waive the needs that match this `glob`")
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if block.Env, err = a.parsePairs("--env", "value", env); err != nil {
			return err
		}
		if block.Secrets, err = a.parsePairs("--secret", "file", secrets); err != nil {
			return err
		}
		if block.Settings, err = parseSettings(settings); err != nil {
			return err
		}
		return a.add(c.Context(), args[0], block, opt)
	}
	return c
}

// parsePairs reads NAME=value arguments. A value that names a file is written so that the config finds it.
func (a *app) parsePairs(flag, what string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || schema.CheckEnvName(name) != nil || value == "" && what == "file" {
			return nil, usagef("%s takes NAME=%s", flag, what) // the argument may be a secret
		}
		if value != "" && (what == "file" || strings.HasSuffix(name, "_FILE")) {
			value = a.spell(a.abs(value), a.configPath())
		}
		values[name] = value
	}
	return values, nil
}

// parseSettings reads key=value arguments. A value that is not JSON is a string.
func parseSettings(pairs []string) (map[string]cty.Value, error) {
	settings := map[string]cty.Value{}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, usagef("--set takes key=value")
		}
		value := ctyjson.SimpleJSONValue{Value: cty.StringVal(text)}
		if json.Valid([]byte(text)) {
			if err := json.Unmarshal([]byte(text), &value); err != nil {
				return nil, usagef("--set %s: %w", key, err)
			}
		}
		settings[key] = value.Value
	}
	return settings, nil
}

func (a *app) add(ctx context.Context, arg string, block edit.Block, opt *editOptions) error {
	plugin, err := a.parsePluginArg(arg)
	if err != nil {
		return unchanged(err)
	}
	switch block.Source = plugin.Source.Raw; {
	case plugin.FirstParty && block.Name != "" && block.Name != plugin.Name:
		return usagef("a first-party plugin keeps its own name")
	case plugin.FirstParty:
		block.Name = plugin.Name
	case block.Name == "":
		if block.Name, err = a.ownName(ctx, plugin, block, opt); err != nil {
			return unchanged(err)
		}
	}
	if plugin.Source.Kind == schema.PathSource {
		block.Source = "path:" + a.spell(plugin.Source.Path, a.configPath())
	}

	opt.create = true
	unsaved := func(schema.Pos) bool { return false }
	addBlock := func(cfg *schema.Config) ([]byte, error) {
		if have, err := findPlugin(cfg, block.Name); err == nil {
			return addAgain(cfg, have, plugin, block)
		}
		text := orStarter(cfg.Text, false)
		lines := len(slices.Collect(bytes.Lines(text)))
		unsaved = func(pos schema.Pos) bool { return pos.File == cfg.Path && pos.Line > lines }
		return edit.Add(text, block), nil
	}
	err = a.editConfig(ctx, opt, addBlock)
	var unwired *activate.Unwired
	if !errors.As(err, &unwired) || unwired.Plugin != block.Name || !a.ui.Interactive() || len(schema.Problems(err)) > 1 {
		return adviseFlags(err, unsaved)
	}
	files, undo, err := a.askSecrets(ctx, unwired)
	if err == nil {
		maps.Copy(block.Secrets, files)
		err = a.editConfig(ctx, opt, addBlock)
	}
	if errors.As(err, new(unchangedError)) {
		undo()
	}
	return adviseFlags(err, unsaved)
}

// ownName returns the name that a plugin's contract gives it.
func (a *app) ownName(ctx context.Context, plugin schema.PluginConfig, block edit.Block, opt *editOptions) (string, error) {
	s, err := a.open(ctx, false)
	if err != nil {
		return "", err
	}
	defer s.close()
	plugin.Secrets, plugin.PassEnv = map[string]string{}, block.PassEnv // for the snapshot to leave out
	for name, file := range maps.All(block.Secrets) {
		plugin.Secrets[name] = a.fromConfig(file)
	}
	for name, value := range block.Env {
		if strings.HasSuffix(name, "_FILE") {
			plugin.Secrets[name] = a.fromConfig(value)
		}
	}
	p, _, err := s.peek(ctx, plugin, opt.system, opt.offline)
	switch {
	case err == nil:
		return p.Contract.Name, nil
	case opt.noApply && ctx.Err() == nil:
		a.ui.Notef("%s could not be read, so it is named after its source.", plugin.Source.Raw)
		return plugin.Name, nil
	}
	return "", inCheckout(err, plugin.Source.Path)
}

// addAgain makes adding what is there already the same as switching it on.
func addAgain(cfg *schema.Config, have *schema.PluginConfig, plugin schema.PluginConfig, block edit.Block) ([]byte, error) {
	if have.FirstParty != plugin.FirstParty || !have.FirstParty && !have.Source.Same(plugin.Source) {
		return nil, schema.Errorf("the config has a plugin %q from another source", have.Name).At(have.PosOf("source")).
			Fixf("Give the new one another name with --name, or first run:\n  clawd remove %s", have.Name)
	}
	if len(block.Env)+len(block.Secrets)+len(block.Settings)+len(block.PassEnv)+len(block.Skills)+len(block.Without) > 0 {
		return nil, schema.Errorf("the config has the plugin %q already", have.Name).At(have.Pos).
			Fixf("Edit its block, or first run:\n  clawd remove --no-apply %s", have.Name)
	}
	return switchPlugin(cfg.Text, have, true)
}
