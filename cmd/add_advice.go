package cmd

import (
	"errors"
	"slices"
	"strings"

	"clawd/activate"
	"clawd/schema"
)

// adviseFlags rewrites the advice about a block that was never saved into flags for add.
func adviseFlags(err error, unsaved func(schema.Pos) bool) error {
	if !errors.As(err, new(unchangedError)) {
		return err
	}
	var all []error
	for _, problem := range schema.Problems(err) {
		if unsaved(problem.Pos) {
			problem.Pos, problem.Fix = schema.Pos{}, flagAdvice(problem)
		}
		all = append(all, problem)
	}
	return unchanged(errors.Join(all...))
}

func flagAdvice(problem *schema.Error) string {
	if unwired, ok := errors.AsType[*activate.Unwired](problem); ok {
		flags := slices.Clone(unwired.Variables)
		for i, variable := range flags {
			if flags[i] = "--env " + variable + "=value"; strings.HasSuffix(variable, "_FILE") || activate.LooksSecret(variable) {
				flags[i] = "--secret " + variable + "=~/path/to/file"
			}
		}
		return "Add it again with:\n  " + strings.Join(flags, " \\\n  ")
	}
	if missing, ok := errors.AsType[*activate.MissingCommand](problem); ok {
		return missing.Hint + "\nOr go without it, and add it again with:\n  --without " + missing.Command
	}
	switch {
	case strings.Contains(problem.Fix, "settings = {"):
		return "The plugin's config/schema.json describes its settings. Add it again with:\n  --set key=value"
	case strings.Contains(problem.Fix, "block"):
		return problem.Fix + "\nTo get the block into the config first, add it again with --no-apply."
	}
	return problem.Fix
}
