package contract

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"clawd/schema"
)

const maxProblems = 100 // reported for one manifest

// Named returns the paths, relative to a folder on disk, that its plugin.json
// names. A manifest that cannot be read names none; Read reports why.
func Named(dir string) []string {
	text, err := schema.ReadFile(filepath.Join(dir, schema.ManifestName))
	if err != nil {
		return nil
	}
	m, err := schema.ParseManifest(schema.Pos{}, text)
	if err != nil {
		return nil
	}
	named := slices.Concat(m.Skills, m.Tools)
	if m.Build == nil { // otherwise an ignored file there is left from a build by hand
		named = slices.AppendSeq(named, maps.Values(m.Bin))
	}
	slices.Sort(named)
	return slices.DeleteFunc(slices.Compact(named), func(rel string) bool { return rel == "." })
}

func (r *reader) readManifest(ctx context.Context, file string) error {
	text, err := r.text(file)
	if err != nil {
		return err
	}
	m, err := schema.ParseManifest(schema.Pos{File: file}, text)
	if err != nil {
		return err
	}
	r.c.Origin, r.c.Name, r.c.Version, r.c.Description, r.c.Needs = schema.ManifestName, m.Name, m.Version, m.Description, m.Needs

	var problems []error
	done := map[[2]string]bool{}
	// step reads one thing that the manifest names, once, and places its errors at that line.
	step := func(key, member, subject string, read func() error) {
		if len(problems) < maxProblems && !done[[2]string{key, subject}] {
			done[[2]string{key, subject}] = true
			if err := read(); err != nil {
				problems = append(problems, placed(err, func() schema.Pos { return m.PosOf(key, member) }))
			}
		}
	}
	ready, unbuilt := map[string]string{}, map[string]string{}
	for name, rel := range m.Bin {
		if r.present(join(r.dir, rel)) || r.holeAt(join(r.dir, rel)) != nil {
			ready[name] = join(r.dir, rel)
		} else {
			unbuilt[name] = rel
		}
	}
	step("build", "", "", func() error { return r.build(ctx, m, unbuilt) })
	for _, name := range slices.Sorted(maps.Keys(ready)) {
		step("bin", name, name, func() error { return r.addReadyMade(name, ready[name]) })
	}
	for i, rel := range m.Tools {
		step("tools", strconv.Itoa(i), rel, func() error { return r.addTools(join(r.dir, rel)) })
	}

	step("", "", "", func() error {
		if !r.hasNativeManifest() {
			return nil
		}
		pkg, err := r.readPackage(r.dir)
		if err != nil {
			return err
		}
		return r.readNative(pkg)
	})

	var skills []found
	if m.Skills == nil && r.is(isDir, join(r.dir, "skills")) {
		var notes []string
		skills, notes = r.discover(join(r.dir, "skills"), "")
		r.c.Notes = append(r.c.Notes, notes...)
	}
	for i, rel := range m.Skills {
		step("skills", strconv.Itoa(i), rel, func() error {
			more, notes, err := r.skillsAt(join(r.dir, rel), cmp.Or(m.Name, r.opt.Name))
			skills, r.c.Notes = append(skills, more...), append(r.c.Notes, notes...)
			return err
		})
	}
	step("skills", "", "", func() error { return r.addSkills(skills) })
	return errors.Join(problems...)
}
