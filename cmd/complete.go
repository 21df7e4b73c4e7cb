package cmd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"clawd/activate"
	"clawd/schema"
	"clawd/schema/catalog"
)

// completePlugins offers the config's plugins, or those that want accepts.
func (a *app) completePlugins(want func(schema.PluginConfig) bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, given []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var names []cobra.Completion
		if cfg, err := a.loadConfig(); err == nil {
			for _, p := range cfg.Plugins {
				if strings.HasPrefix(p.Name, prefix) && !slices.Contains(given, p.Name) && (want == nil || want(p)) {
					names = append(names, cobra.CompletionWithDesc(p.Name, activate.SourceOf(&p)))
				}
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeGenerations(most int) cobra.CompletionFunc {
	return func(c *cobra.Command, given []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		var numbers []cobra.Completion
		s, all, _, _ := a.history(c.Context()) // with an error there is nothing to offer
		if s != nil {
			defer s.close()
		}
		for _, g := range slices.Backward(all) {
			if len(given) < most {
				numbers = append(numbers, cobra.CompletionWithDesc(strconv.Itoa(g.Number), g.Created.Local().Format("2006-01-02 15:04")))
			}
		}
		return numbers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// completeSources offers the first-party names, and else leaves it to the shell's file names.
func completeSources(_ *cobra.Command, given []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var names []cobra.Completion
	for _, e := range catalog.All() {
		if len(given) == 0 && strings.HasPrefix(e.Name, prefix) {
			names = append(names, cobra.CompletionWithDesc(e.Name, e.Description))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func completeSystems(c *cobra.Command) {
	names := strings.Split(schema.JoinSystems(schema.Systems()), ", ")
	_ = c.RegisterFlagCompletionFunc("system", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the caller has defined the flag
}
