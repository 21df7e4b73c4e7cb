package activate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"clawd/schema"
)

// errorf returns an error that begins with the plugin's name and points at one of its attributes.
func (p *plugin) errorf(attr, format string, args ...any) *schema.Error {
	return schema.Errorf("plugin %q %s", p.name, fmt.Sprintf(format, args...)).At(p.Config.PosOf(attr))
}

// quote returns s as an HCL string, for a line that the user will paste.
func quote(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }

// listLine returns a list attribute with more items.
func listLine(attr string, have []string, more ...string) string {
	items := slices.Concat(have, more)
	for i, item := range items {
		items[i] = quote(item)
	}
	return attr + " = [" + strings.Join(items, ", ") + "]"
}

// excluding returns the line that takes one name out of a choice.
func excluding(attr string, chosen schema.Globs, name string) string {
	if i := slices.Index(chosen, name); i >= 0 {
		return listLine(attr, slices.Delete(slices.Clone(chosen), i, i+1))
	}
	return listLine(attr, chosen, "!"+name)
}

// mapLine returns a map attribute with more entries. "…" stands for those that it has.
func mapLine(attr string, hasEntries bool, entries ...string) string {
	if hasEntries {
		entries = append([]string{"…"}, entries...)
	}
	if len(entries) == 1 || hasEntries && len(entries) == 2 {
		return attr + " = { " + strings.Join(entries, ", ") + " }"
	}
	return attr + " = {\n    " + strings.Join(entries, "\n    ") + "\n  }"
}

// someOf lists names for a message, and counts those past a screenful.
func someOf(names []string) string {
	const most = 12
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

func (s *Set) tilde(path string) string { return schema.Tilde(path, s.Env.Home) }
