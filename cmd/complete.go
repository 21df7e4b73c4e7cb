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

// completeDev offers "name=", and then leaves the folder to the shell.
func (a *app) completeDev(c *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if strings.Contains(prefix, "=") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	names, directive := a.completePlugins(nil)(c, nil, prefix)
	for i, name := range names {
		names[i] = strings.Replace(name, "\t", "=\t", 1)
	}
	return names, directive | cobra.ShellCompDirectiveNoSpace
}

// completeSwitchable offers the plugins that enable or disable would change.
func (a *app) completeSwitchable(on bool) cobra.CompletionFunc {
	return func(c *cobra.Command, given []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		taken := slices.Clone(given)
		names, directive := a.completePlugins(func(p schema.PluginConfig) bool {
			taken = append(taken, p.Name)
			return p.Enable != on
		})(c, given, prefix)
		if on {
			names = append(names, firstPartyNames(prefix, taken)...)
		}
		return names, directive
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
	if len(given) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return firstPartyNames(prefix, nil), cobra.ShellCompDirectiveDefault
}

func firstPartyNames(prefix string, except []string) (names []cobra.Completion) {
	for _, e := range catalog.All() {
		if strings.HasPrefix(e.Name, prefix) && !slices.Contains(except, e.Name) {
			names = append(names, cobra.CompletionWithDesc(e.Name, e.Description))
		}
	}
	return names
}

func completeSystems(c *cobra.Command) {
	names := strings.Split(schema.JoinSystems(schema.Systems()), ", ")
	_ = c.RegisterFlagCompletionFunc("system", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)) // the caller has defined the flag
}
