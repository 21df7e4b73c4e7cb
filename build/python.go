package build

import (
	"context"
	"slices"
	"strings"

	"clawd/build/system"
	"clawd/schema"
)

// absentModules prints those of its arguments that are neither a distribution nor a module. It imports none of them.
const absentModules = `
import sys
sys.path = [folder for folder in sys.path if folder]
from importlib import metadata, util
for name in sys.argv[1:]:
    try:
        metadata.distribution(name)
    except metadata.PackageNotFoundError:
        if not util.find_spec(name.replace("-", "_")):
            print(name)
`

// checkModules reports the Python modules that recipes use and the machine lacks.
func (p *plan) checkModules(ctx context.Context, recipes []*node) (errs []error) {
	hints := map[string]string{}
	args := []string{"-c", absentModules}
	for _, n := range recipes {
		for _, input := range n.inputs {
			if name := input.pkg.Module; name != "" && hints[name] == "" && !p.waived(Need{Package: input.pkg.Attr}) {
				hints[name], args = input.pkg.Hint, append(args, name)
			}
		}
	}
	if len(hints) == 0 {
		return nil
	}
	python, ok := p.findTool(ctx, "python3")
	if !ok {
		return nil // which is reported as a need of its own
	}
	answer, err := system.Ask(ctx, []string{"PYTHONDONTWRITEBYTECODE=1"}, python.path, args...)
	if err != nil {
		return []error{schema.Errorf("cannot ask %s for its modules: %w", python.path, err).Fixf("Put Python 3.8 or later first on your PATH.")}
	}
	for _, name := range slices.Sorted(strings.FieldsSeq(answer)) {
		errs = append(errs, schema.Errorf("it needs the Python module %s, which %s does not have", name, python.path).
			Fixf("%s\nOr go without it; add to the plugin's block:\n  without = [%q]", hints[name], name))
	}
	return errs
}
