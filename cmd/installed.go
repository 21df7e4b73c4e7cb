package cmd

import (
	"cmp"

	"clawd/activate/diff"
	"clawd/generations"
	"clawd/schema"
)

// pluginList returns the text of a generation's list of plugins. A nil generation has none.
func pluginList(g *generations.Generation) ([]byte, error) {
	if g == nil {
		return nil, nil
	}
	return g.ReadFile(schema.InstalledName)
}

func parseList(list, except []byte) ([]schema.Installed, error) {
	plugins, err := schema.ParseInstalled(list, except)
	if err != nil {
		return nil, schema.Errorf("a generation's %s is damaged: %w", schema.InstalledName, err).Fixf("To make a new generation: clawd apply")
	}
	return plugins, nil
}

// installed returns the plugins of a generation, which may be nil.
func installed(g *generations.Generation) ([]schema.Installed, error) {
	list, err := pluginList(g)
	if err != nil {
		return nil, err
	}
	return parseList(list, nil)
}

// compare says how two generations differ. Either may be nil.
func (s *session) compare(from, to *generations.Generation) ([]diff.Change, error) {
	list, err := pluginList(to)
	if err != nil {
		return nil, err
	}
	return s.compareWith(from, list)
}

// compareWith says how a list of plugins differs from a generation's.
func (s *session) compareWith(from *generations.Generation, list []byte) ([]diff.Change, error) {
	old, errRead := pluginList(from)
	before, errBefore := parseList(old, list)
	after, errAfter := parseList(list, old)
	if err := cmp.Or(errRead, errBefore, errAfter); err != nil {
		return nil, err
	}
	return diff.Compare(diff.Installed(s.Store, before), diff.Installed(s.Store, after)), nil
}
