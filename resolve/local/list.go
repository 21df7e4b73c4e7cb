package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"clawd/schema"
)

// listing is what belongs in a snapshot.
type listing struct {
	root    string // real, with a final slash
	files   []file // in NAR order
	dirs    []string
	ignored []string

	dir      string // as the caller spells it
	excluded map[identity]bool
	forced   []string
	bytes    int64
}

// standing is how the rules treat a folder's content.
type standing int

const (
	byRules standing = iota
	allIgnored
	allForced
)

func list(ctx context.Context, dir string, exclude, force []string) (*listing, error) {
	real, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, schema.Errorf("the folder %s does not exist", dir).Fixf("Correct the path. A relative one starts at the config's folder.")
	} else if err != nil {
		return nil, err
	}
	if info, err := os.Stat(real); err == nil && !info.IsDir() {
		return nil, schema.Errorf("%s is not a folder", dir).Fixf("Give the folder that holds the plugin.")
	}
	l := &listing{root: withSlash(real), dir: dir, excluded: map[identity]bool{}}
	// .env may be a link to a file with a harmless name.
	for _, path := range append(exclude, l.root+".env") {
		for _, stat := range []func(string, *unix.Stat_t) error{unix.Stat, unix.Lstat} {
			if found := new(unix.Stat_t); stat(path, found) == nil {
				l.excluded[identify(found)] = true
			}
		}
	}
	for _, rel := range force {
		l.forced = append(l.forced, path.Clean(rel))
		if target, err := filepath.EvalSymlinks(l.root + rel); err == nil && strings.HasPrefix(target, l.root) {
			l.forced = append(l.forced, target[len(l.root):])
		}
	}
	rules, state, err := rulesAbove(l.root)
	if err != nil {
		return nil, err
	}
	return l, l.walk(ctx, "", rules, state)
}

func withSlash(dir string) string { return strings.TrimSuffix(dir, "/") + "/" }

// walk lists the folder at prefix, which is "" or ends in a slash.
func (l *listing) walk(ctx context.Context, prefix string, rules rules, state standing) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir := l.root + prefix
	entries, err := os.ReadDir(dir)
	if err != nil {
		return changedIfGone(dir, err)
	}
	l.dirs = append(l.dirs, filepath.Join(l.dir, prefix))
	if err := l.checkLimits(prefix); err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if prefix != "" && has(".git") {
		if rules, err = rulesOfRepo(dir); err != nil {
			return err
		}
	}
	if has(".gitignore") {
		rules = rules.with(dir, dir+".gitignore")
	}
	for _, entry := range entries {
		if !isPrivate(entry.Name()) {
			if err := l.visit(ctx, prefix+entry.Name(), entry.IsDir(), rules, state); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *listing) visit(ctx context.Context, rel string, isDir bool, rules rules, state standing) error {
	path := l.root + rel
	forced := slices.Contains(l.forced, rel)
	if state == allIgnored || state == byRules && rules.ignores(path, isDir) {
		state = allIgnored
		if forced {
			state = allForced
		} else if !slices.ContainsFunc(l.forced, func(f string) bool { return strings.HasPrefix(f, rel+"/") }) {
			tracked, err := rules.repo.tracks(path, isDir)
			if !tracked {
				l.ignored = append(l.ignored, rel)
				return err
			}
		}
	}

	f := file{rel: rel}
	if err := f.lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil // an editor's temporary file
	} else if err != nil {
		return err
	}
	var target unix.Stat_t
	switch {
	case l.excluded[identify(&f.stat)]:
	case f.is(unix.S_IFLNK) && unix.Stat(path, &target) == nil && l.excluded[identify(&target)]:
	case f.is(unix.S_IFDIR):
		files, dirs, ignored := len(l.files), len(l.dirs), len(l.ignored)
		if err := l.walk(ctx, rel+"/", rules, state); err != nil || !forced || len(l.files) > files {
			return err
		}
		// "dist/*" ignores a folder as much as "dist" does.
		l.dirs, l.ignored = l.dirs[:dirs], l.ignored[:ignored]
		return l.walk(ctx, rel+"/", rules, allForced)
	case f.is(unix.S_IFREG), f.is(unix.S_IFLNK):
		l.files, l.bytes = append(l.files, f), l.bytes+f.stat.Size
		return l.checkLimits(rel)
	}
	return nil
}

func (l *listing) checkLimits(rel string) error {
	var problem *schema.Error
	switch {
	case len(l.files)+len(l.dirs)-1 > schema.MaxTreeFiles:
		problem = schema.Errorf("%s has more than the limit of %d files", l.dir, schema.MaxTreeFiles)
	case l.bytes > schema.MaxTreeBytes:
		problem = schema.Errorf("%s is larger than the limit of %d GiB", l.dir, schema.MaxTreeBytes>>30)
	case strings.Count(rel, "/") > schema.MaxTreeDepth:
		problem = schema.Errorf("%s has folders nested deeper than the limit of %d", l.dir, schema.MaxTreeDepth)
	default:
		return nil
	}
	return problem.Detailf("The limit was passed at %s.", rel).Fixf("Add what the plugin does not need to .gitignore.")
}

// isPrivate is true of .git, and of .env and its variants other than templates.
func isPrivate(name string) bool {
	if name[0] != '.' {
		return false
	}
	name = strings.ToLower(name)
	switch path.Ext(name) {
	case ".example", ".sample", ".template", ".dist":
		return false
	}
	return name == ".git" || name == ".env" || name == ".env~" || strings.HasPrefix(name, ".env.")
}
