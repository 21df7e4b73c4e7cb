package local

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"clawd/resolve/git/gitconfig"
	"clawd/resolve/proc"
	"clawd/schema"
)

// repo is a git work tree, or a plain folder treated as one with nothing tracked.
type repo struct {
	root       string // with a final slash
	gitDir     string // "" for a plain folder
	ignoreCase bool
	tracked    []string // sorted; nil until needed
}

// rulesAbove returns the rules that root inherits from the repository around it.
// A folder which that repository ignores as a whole is no part of it, and inherits none.
func rulesAbove(root string) (rules, standing, error) {
	top := root
	for ; top != "/"; top = withSlash(filepath.Dir(filepath.Clean(top))) {
		if _, err := os.Lstat(top + ".git"); err == nil {
			break
		}
	}
	if top == root || findGitDir(top) == "" {
		r, err := rulesOfRepo(root)
		return r, byRules, err
	}
	r, err := rulesOfRepo(top)
	if err != nil {
		return r, byRules, err
	}
	for dir := top; dir != root; {
		r = r.with(dir, dir+".gitignore")
		dir = root[:len(dir)+strings.IndexByte(root[len(dir):], '/')+1]
		if !r.ignores(filepath.Clean(dir), true) {
			continue
		}
		if tracked, err := r.repo.tracks(filepath.Clean(root), true); tracked || err != nil {
			return r, allIgnored, err
		}
		r, err = rulesOfRepo(root)
		break
	}
	return r, byRules, err
}

// rulesOfRepo returns the user's and the repository's own excludes for the work tree at root.
func rulesOfRepo(root string) (rules, error) {
	r := rules{repo: &repo{root: root, gitDir: findGitDir(root)}}
	var configs, excludes []string
	if gitDir := r.repo.gitDir; gitDir != "" {
		shared := cmp.Or(readPath(gitDir+"/commondir", ""), gitDir) // they differ in a linked work tree
		configs, excludes = []string{shared + "/config"}, []string{shared + "/info/exclude"}
	}
	config, err := gitconfig.Load(configs...)
	if err != nil {
		return r, err
	}
	r.repo.ignoreCase = gitconfig.IsTrue(config.Get("core", "ignorecase"))
	r = r.with(root, cmp.Or(gitconfig.ExpandPath(config.Get("core", "excludesfile")), gitconfig.UserFile("ignore")))
	for _, file := range excludes {
		r = r.with(root, file)
	}
	return r, nil
}

func findGitDir(root string) string {
	if info, err := os.Stat(root + ".git"); err != nil {
		return ""
	} else if info.IsDir() {
		return root + ".git"
	}
	return readPath(root+".git", "gitdir:")
}

// readPath returns the path that file holds after label, or "".
func readPath(file, label string) string {
	data, err := schema.ReadFile(file)
	path, ok := strings.CutPrefix(string(data), label)
	if err != nil || !ok {
		return ""
	}
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

func (r *repo) fold(text string) string {
	if r.ignoreCase {
		return strings.ToLower(text)
	}
	return text
}

// tracks reports whether git's index has the path, or anything below it.
func (r *repo) tracks(path string, isDir bool) (bool, error) {
	if r.gitDir == "" {
		return false, nil
	}
	if r.tracked == nil {
		names, err := r.readIndex()
		if err != nil {
			return false, schema.Errorf("cannot tell which files git tracks in %s: %w", r.root, err).
				Fixf("Check that `git status` works there.")
		}
		r.tracked = append([]string{}, names...)
	}
	rel := path[len(r.root):]
	if _, found := slices.BinarySearch(r.tracked, rel); found || !isDir {
		return found, nil
	}
	i, _ := slices.BinarySearch(r.tracked, rel+"/")
	return i < len(r.tracked) && strings.HasPrefix(r.tracked[i], rel+"/"), nil
}

func (r *repo) readIndex() ([]string, error) {
	data, err := os.ReadFile(r.gitDir + "/index")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var decoded index.Index
	if index.NewDecoder(bytes.NewReader(data)).Decode(&decoded) == nil {
		names := make([]string, len(decoded.Entries))
		for i, entry := range decoded.Entries {
			names[i] = entry.Name
		}
		return names, nil
	}
	// A split, sparse or SHA-256 index is beyond go-git.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := proc.Command(ctx, "git", "-c", "core.fsmonitor=false", "-C", r.root, "ls-files", "-z")
	cmd.Env = proc.Keep("PATH", "HOME", "XDG_CONFIG_HOME")
	out, err := cmd.Output()
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 }), err
}
