package stdenv

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"clawd/schema"
)

// State is what the Source stage leaves for the Rest.
type State struct {
	PWD    string // the unpacked source
	Script string // sets the variables and functions that its hooks did
}

// saveState records how the shell differs from what it was before the recipe's scripts ran.
func saveState(file string, runner *interp.Runner, vars map[string]expand.Variable, funcs map[string]*syntax.Stmt) error {
	var script strings.Builder
	for name, v := range runner.Vars {
		old := vars[name]
		switch {
		case v.ReadOnly || name == "PWD" || name == "DIRSTACK" || !syntax.ValidName(name):
		case !v.IsSet() && old.IsSet():
			fmt.Fprintf(&script, "unset %s\n", name)
		case v.Kind == expand.Indexed && !slices.Equal(v.List, old.List):
			fmt.Fprintf(&script, "%s=%s\n", name, quoteList(v.List))
		case v.Kind == expand.Associative && !maps.Equal(v.Map, old.Map):
			fmt.Fprintf(&script, "declare -A %s\n", name)
			for key, value := range v.Map {
				fmt.Fprintf(&script, "%s[%s]=%s\n", name, schema.ShellQuote(key), schema.ShellQuote(value))
			}
		case v.Kind == expand.String && v.IsSet() && (!old.IsSet() || v.Str != old.Str || v.Exported != old.Exported):
			if v.Exported {
				script.WriteString("export ")
			}
			fmt.Fprintf(&script, "%s=%s\n", name, schema.ShellQuote(v.Str))
		}
	}
	for name, body := range runner.Funcs {
		if body != funcs[name] {
			fmt.Fprintf(&script, "%s() ", name)
			if err := syntax.NewPrinter().Print(&script, body); err != nil {
				return err
			}
			script.WriteString("\n")
		}
	}
	data, err := json.Marshal(State{runner.Dir, script.String()})
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o644)
}
