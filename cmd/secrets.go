package cmd

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"clawd/activate"
	"clawd/cmd/ui"
	"clawd/schema"
)

// askSecrets asks for each variable and saves it outside the config, whose folder
// is often a repository. It returns the files by variable, and how to take back those that it made.
func (a *app) askSecrets(ctx context.Context, unwired *activate.Unwired) (files map[string]string, undo func(), err error) {
	var made []string
	undo = func() {
		for _, path := range slices.Backward(made) {
			_ = os.Remove(path) // a folder that has gained other files stays
		}
	}
	a.ui.Logf("%s needs %s. What you type is not shown.", ui.Bold(unwired.Plugin), ui.Count(len(unwired.Variables), "variable"))
	dir := filepath.Join(a.home, ".secrets", "clawd", unwired.Plugin)
	files = map[string]string{}
	for _, name := range unwired.Variables {
		file := filepath.Join(dir, name)
		files[name] = schema.Tilde(file, a.home)
		if _, err := os.Lstat(file); err == nil {
			a.ui.Logf("  %s: using %s", name, files[name])
			continue
		}
		prompt := name
		if strings.HasSuffix(name, "_FILE") {
			prompt += " (a file's path, or its content)"
		}
		value, err := a.ui.AskHidden(ctx, "  %s: ", prompt)
		const retry = "Add it again, and type the value or give --secret %s=<file>."
		switch {
		case err != nil:
		case value == "":
			err = schema.Errorf("no value was given for %s", name).Fixf(retry, name)
		case strings.Contains(value, "\x1b"):
			err = schema.Errorf("an arrow or function key got into the value for %s", name).Fixf(retry, name)
		case strings.HasSuffix(name, "_FILE"):
			if _, missing := os.Stat(a.abs(value)); missing == nil {
				files[name] = schema.Tilde(a.abs(value), a.home)
				continue
			}
			if regexp.MustCompile(`^(~|\.|\.\.)?/.*$`).MatchString(value) { // not shown, as it may be the content after all
				err = schema.Errorf("the file that was given for %s does not exist", name).Fixf(retry, name)
			}
		}
		if err != nil {
			return nil, undo, unchanged(err)
		}
		for _, folder := range []string{filepath.Dir(filepath.Dir(dir)), filepath.Dir(dir), dir} {
			if os.Mkdir(folder, 0o700) == nil { // any real trouble shows when the file is created
				made = append(made, folder)
			}
		}
		f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			made = append(made, file)
			_, err = f.WriteString(value + "\n")
			err = errors.Join(err, f.Sync(), f.Close())
		}
		if err != nil {
			return nil, undo, unchanged(err)
		}
		a.ui.Logf("  %s", ui.Faint("saved in "+files[name]))
	}
	return files, undo, nil
}
