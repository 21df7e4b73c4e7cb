package cmd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"clawd/activate"
	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/resolve"
	"clawd/resolve/contract"
	"clawd/schema"
)

type checkReport struct {
	Name        string         `json:"name"`
	Version     string         `json:"version"`
	Description string         `json:"description"`
	Contract    string         `json:"contract"`
	Rev         string         `json:"rev"`
	Commands    []string       `json:"commands"` // those known without a build
	Packages    []string       `json:"packages"`
	Skills      []checkedSkill `json:"skills"`
	Needs       schema.Needs   `json:"needs"`
	Findings    []finding      `json:"findings"`
}

type checkedSkill struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

type finding struct {
	*schema.Error
	Warning bool `json:"warning"`
}

func (a *app) checkCommand() *cobra.Command {
	var system string
	c := &cobra.Command{
		Use:   "check [source]",
		Short: "Read and lint a plugin without building it",
		Long: `Show what a plugin offers and needs, and look for mistakes in it. The source is
any that add takes, and the current folder by default. None of its code is run.`,
		Example: `  clawd check
  clawd check github:joshp123/xuezh --json
  clawd check peekaboo --system aarch64-darwin`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(c *cobra.Command, args []string) error {
			parsed, err := schema.ParseSystem(system)
			if err != nil {
				return usageError{err}
			}
			return a.check(c.Context(), cmp.Or(append(args, ".")...), parsed)
		},
	}
	c.Flags().StringVar(&system, "system", string(schema.ThisSystem()), "read it for another `platform`")
	c.Flag("system").DefValue = ""
	completeSystems(c)
	return c
}

// peek resolves one plugin on its own, with the mirrors of the config if there is one.
func (s *session) peek(ctx context.Context, plugin schema.PluginConfig, system schema.System, offline bool) (*resolve.Plugin, *tools, error) {
	defer s.ui.EndProgress()
	alone := &schema.Config{Plugins: []schema.PluginConfig{plugin}}
	opt := resolve.Options{SkipDeps: true}
	switch cfg, err := s.loadConfig(); {
	case err == nil:
		alone.Path, alone.Mirrors, opt.Private = cfg.Path, cfg.Mirrors, resolve.SecretFiles(cfg)
	case plugin.Source.Kind == schema.PathSource && !errors.Is(err, errNoConfig):
		return nil, nil, err // only the config can say which of the folder's files are secret
	}
	t, err := s.tools(alone, toolOptions{system: system, offline: offline})
	if err != nil {
		return nil, nil, err
	}
	resolved, err := t.resolver.Resolve(ctx, alone, &schema.Lock{}, opt)
	return resolved.Plugins[0], t, err
}

func (a *app) check(ctx context.Context, arg string, system schema.System) error {
	plugin, err := a.parsePluginArg(arg)
	if err != nil {
		return err
	}
	s, err := a.open(ctx, false)
	if err != nil {
		return err
	}
	defer s.close()
	p, t, err := s.peek(ctx, plugin, system, false)
	if err != nil {
		return inCheckout(err, plugin.Source.Path)
	}

	c := p.Contract
	r := checkReport{
		Name: c.Name, Version: c.Version, Description: c.Description, Contract: c.Origin, Rev: activate.RevOf(p.Pin),
		Commands: orEmpty(slices.Sorted(maps.Keys(c.Bin))), Packages: orEmpty(diff.Pinned(s.Store, t.builder, p).Packages),
		Skills: []checkedSkill{}, Findings: []finding{},
	}
	r.Needs = activate.DeclaredNeeds(c, nil, activate.PackageNeeds(t.builder, c), r.Commands)
	r.Needs.RequiredEnv = orEmpty(c.Needs.RequiredEnv) // in the contract's own order
	var skills []string
	for _, skill := range c.Skills {
		_, rel, _ := skill.Dir.Tree()
		r.Skills = append(r.Skills, checkedSkill{cmp.Or(skill.Meta.Name, skill.Folder), cmp.Or(rel, ".")})
		skills = append(skills, skill.Folder)
	}
	for _, dir := range c.BuiltSkills {
		r.Skills = append(r.Skills, checkedSkill{Name: path.Base(string(dir))})
		skills = append(skills, path.Base(string(dir))+" (once built)")
	}
	var tools, hosts []string
	for _, tool := range c.Tools {
		tools = append(tools, path.Base(string(tool)))
	}
	if c.Native != nil {
		hosts = slices.Sorted(maps.Keys(c.Native.IDs))
	}
	failed := 0
	for _, f := range contract.Lint(s.Store, c) {
		r.Findings = append(r.Findings, finding{schema.Problems(inCheckout(f.Error, plugin.Source.Path))[0], f.Warning})
		if !f.Warning {
			failed++
		}
	}

	all := activate.DeclaredNeeds(c, c.Skills, nil, nil)
	a.printTitle(r.Name, r.Version)
	a.printFields("about", r.Description, "contract", r.Contract, "rev", r.Rev,
		"commands", strings.Join(r.Commands, ", "), "packages", strings.Join(r.Packages, ", "), "skills", strings.Join(skills, ", "),
		"tools", strings.Join(tools, ", "), "extends", strings.Join(hosts, ", "),
		"variables", strings.Join(all.RequiredEnv, ", "), "runs", strings.Join(r.Needs.Commands, ", "), "state dirs", homeDirs(r.Needs.StateDirs))
	for _, note := range c.Notes {
		a.ui.Notef("%s", note)
	}
	for _, f := range r.Findings {
		a.ui.Problem(f.Error, f.Warning)
	}
	if len(r.Findings) == 0 {
		a.ui.Donef("No problems found.")
	} else {
		a.ui.Donef("%s, %s.", ui.Count(failed, "error"), ui.Count(len(r.Findings)-failed, "warning"))
	}
	if _, err := a.ui.Report(r); err != nil || failed == 0 {
		return err
	}
	return errReported
}

// inCheckout points positions in a plugin's tree at the author's own files.
func inCheckout(err error, folder string) error {
	var all []error
	for _, problem := range schema.Problems(err) {
		if file := filepath.Join(folder, problem.Pos.File); folder != "" && problem.Pos.File != "" {
			if _, err := os.Lstat(file); err == nil {
				problem.Pos.File = file
			}
		}
		all = append(all, problem)
	}
	return errors.Join(all...)
}
