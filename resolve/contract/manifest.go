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
	check := func(err error, keys ...string) {
		if err != nil && len(problems) < 100 {
			problems = append(problems, placed(err, func() schema.Pos { return m.PosOf(keys...) }))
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
	if len(unbuilt) > 0 {
		check(r.build(ctx, m, unbuilt), "build")
	}
	for _, name := range slices.Sorted(maps.Keys(ready)) {
		check(r.addReadyMade(name, ready[name]), "bin", name)
	}
	for i, rel := range m.Tools {
		check(r.addTools(join(r.dir, rel)), "tools", strconv.Itoa(i))
	}

	var skills []found
	if m.Skills == nil && r.is(isDir, join(r.dir, "skills")) {
		var notes []string
		skills, notes = r.discover(join(r.dir, "skills"), "")
		r.c.Notes = append(r.c.Notes, notes...)
	}
	for i, rel := range m.Skills {
		more, notes, err := r.skillsAt(join(r.dir, rel), cmp.Or(m.Name, r.opt.Name))
		skills, r.c.Notes = append(skills, more...), append(r.c.Notes, notes...)
		check(err, "skills", strconv.Itoa(i))
	}
	check(r.addSkills(skills), "skills")
	return errors.Join(problems...)
}
