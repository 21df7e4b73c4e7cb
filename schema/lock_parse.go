package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

const restoreLock = "Restore the file from version control, or delete it and run: clawd lock"

// ParseLock reads a lockfile. Every value is checked, since pins go on to name
// store entries and to be arguments of git and npm.
func ParseLock(path string, text []byte) (*Lock, error) {
	f := jsonFile{Pos{File: path}, Text(text)}
	var lock Lock
	dec := json.NewDecoder(bytes.NewReader(f.text))
	dec.DisallowUnknownFields()
	err := dec.Decode(&lock)
	if err != nil || lock.Version != LockVersion || len(bytes.TrimSpace(f.text[dec.InputOffset():])) > 0 {
		return nil, unreadableLock(f, err)
	}
	// Each pin has one "source", so only a merge gone wrong pays for the search.
	if bytes.Count(f.text, []byte(`"source"`)) != len(lock.Plugins) || bytes.Count(f.text, []byte(`"rev"`)) != lock.revs() {
		if err := f.checkDuplicates(); err != nil {
			return nil, err
		}
	}
	if lock.Plugins == nil {
		lock.Plugins = map[string]Pin{}
	}
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(lock.Plugins)) {
		if err := CheckName("plugin", name); err != nil {
			problems = append(problems, Problems(err)[0].At(f.at("plugins", name)).Fixf(restoreLock))
		} else if field := lock.Plugins[name].badField(); field != "" {
			problems = append(problems, Errorf("the pin of %q has no valid %q", name, field).At(f.at("plugins", name, field)).
				Fixf("Restore the file from version control, or delete this pin from it and run: clawd lock"))
		}
		if len(problems) == maxProblems {
			break
		}
	}
	if problems != nil {
		return nil, errors.Join(problems...)
	}
	return &lock, nil
}

func (l *Lock) revs() (n int) {
	for _, pin := range l.Plugins {
		if pin.Rev != "" {
			n++
		}
	}
	return n
}

func unreadableLock(f jsonFile, cause error) error {
	for _, marker := range []string{"\n<<<<<<<", "\n=======", "\n>>>>>>>"} {
		if i := bytes.Index(append([]byte("\n"), f.text...), []byte(marker)); i >= 0 {
			return Errorf("%s has an unresolved merge conflict", f.pos.File).At(f.atOffset(i)).
				Fixf("Keep either side (git checkout --ours %s), then pin what it lacks: clawd lock", LockName)
		}
	}
	var head struct {
		Version int `json:"version"`
	}
	err := f.decode(&head)
	switch {
	case err != nil:
	case head.Version > LockVersion:
		return Errorf("%s was %w: its format is %d, and this one reads %d", f.pos.File, ErrNewerLock, head.Version, LockVersion).
			At(f.at("version")).Fixf("Upgrade clawd.")
	case head.Version != LockVersion:
		err = Errorf(`%s has no valid "version"`, f.pos.File).At(f.at("version"))
	default:
		if err = f.decode(&Lock{}); err == nil {
			err = Errorf("%s has an %s", f.pos.File, strings.TrimPrefix(cause.Error(), "json: ")).At(f.pos)
		}
	}
	return Problems(err)[0].Fixf(restoreLock)
}

// badField returns the JSON name of the first field that is missing or malformed.
func (p Pin) badField() string {
	source, err := ParseSource(p.Source, "/", "/")
	git := source.Kind == GitSource
	switch {
	case err != nil:
		return "source"
	case (git || p.Rev != "") && !IsRev(p.Rev):
		return "rev"
	case (git || p.Hash != "") && !isSRI(p.Hash, "sha256"):
		return "hash"
	case p.Ref != "" && !isRef(p.Ref):
		return "ref"
	case p.Dir != "" && !isCleanLocal(p.Dir):
		return "dir"
	case p.NPM == nil && source.Kind == NPMSource, p.NPM != nil && !p.NPM.valid():
		return "npm"
	}
	for dir, tree := range p.Deps {
		if !isCleanLocal(dir) {
			return "deps"
		}
		for at, entry := range tree {
			if at != "" && !isCleanLocal(at) || !bytes.HasPrefix(entry, []byte("{")) {
				return "deps"
			}
		}
	}
	return ""
}

func isCleanLocal(rel string) bool {
	clean, ok := LocalPath(rel)
	return ok && clean == rel
}

func (p *NPMPin) valid() bool {
	hashes := strings.Fields(p.Integrity)
	return isPackageName(p.Package) && p.Version != "" && only(p.Version[:1], digits) && only(p.Version, letters+digits+".+-") &&
		len(hashes) > 0 && !slices.ContainsFunc(hashes, func(h string) bool { return !isSRI(h, "sha1", "sha256", "sha384", "sha512") }) &&
		!slices.ContainsFunc(p.Systems, func(s System) bool { return !slices.Contains(Systems(), s) })
}

// Marshal returns the lockfile. Equal pins give equal bytes.
func (l *Lock) Marshal() []byte {
	sorted := Lock{Plugins: make(map[string]Pin, len(l.Plugins)), Version: LockVersion}
	for name, pin := range l.Plugins {
		pin.Deps = maps.Clone(pin.Deps)
		for dir, tree := range pin.Deps {
			pin.Deps[dir] = make(NPMTree, len(tree))
			for at, entry := range tree {
				pin.Deps[dir][at] = indentJSON(exactJSON(entry))
			}
		}
		sorted.Plugins[name] = pin
	}
	return indentJSON(sorted)
}
