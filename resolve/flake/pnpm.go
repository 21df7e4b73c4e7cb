package flake

import (
	"maps"
	"slices"
	"strings"

	"clawd/schema"
)

// pnpm returns nil unless a derivation mentions a pnpm store.
func (f *fields) pnpm(phases *schema.Phases) *schema.PNPMBuild {
	mentions := func(text string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(phases.Env)), func(value string) bool { return strings.Contains(value, text) })
	}
	if !mentions(schema.PNPMDeps) {
		return nil
	}
	if f.flag("buildCommand") {
		f.fail(unmodelled("a pnpm store in a derivation that has no phases").At(f.anyPos()))
	}
	hook := slices.ContainsFunc(slices.Concat(phases.BuildTools, phases.Libraries, f.paths("npmConfigHook")), func(tool schema.Path) bool {
		pkg := f.recipe(tool).System
		return pkg != nil && pkg.Attr == "pnpmConfigHook"
	})
	return &schema.PNPMBuild{Hook: hook, Archive: mentions("pnpm-store.tar.zst")}
}
