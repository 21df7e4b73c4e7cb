package gittest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// isolatedEnv keeps the user's git settings out, and makes commit ids repeatable.
func isolatedEnv() []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		env = append(env, role+"NAME=Test", role+"EMAIL=test@example.com", role+"DATE=1700000000 +0000")
	}
	return env
}

// Path returns the folder of a bare repository, which a name such as "owner/repo" selects.
func (s *Server) Path(repo string) string {
	return filepath.Join(s.Dir, strings.TrimSuffix(repo, ".git"))
}

// Git runs git in a repository, which is created if need be, and returns its trimmed output.
func (s *Server) Git(repo string, args ...string) (string, error) {
	return s.GitInput(repo, "", args...)
}

// GitInput is Git with a standard input.
func (s *Server) GitInput(repo, input string, args ...string) (string, error) {
	if err := create(s.Path(repo)); err != nil {
		return "", err
	}
	defer s.changes.Add(1)
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = s.Path(repo), isolatedEnv(), strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// create does what `git init --bare -b main` does, without the process.
func create(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil {
		return nil
	}
	for _, sub := range []string{"objects", "refs"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o755); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o644)
}

// Commit adds a commit to main that changes the given files and keeps the rest.
// Content that starts with "#!" makes an executable, "-> target" makes a link,
// and "" deletes.
func (s *Server) Commit(repo string, files map[string]string) (rev string, err error) {
	return s.CommitTo(repo, "main", files)
}

// CommitTo is Commit on any branch. A new branch starts with no history.
func (s *Server) CommitTo(repo, branch string, files map[string]string) (rev string, err error) {
	var deletions, changes strings.Builder
	for name, content := range files {
		switch target, isLink := strings.CutPrefix(content, "-> "); {
		case content == "":
			fmt.Fprintf(&deletions, "D %s\n", quote(name))
		case isLink:
			addFile(&changes, name, fs.ModeSymlink, target)
		case strings.HasPrefix(content, "#!"):
			addFile(&changes, name, 0o755, content)
		default:
			addFile(&changes, name, 0o644, content)
		}
	}
	return s.commit(repo, branch, deletions.String()+changes.String())
}

// CommitDir adds a commit to main that holds exactly the files in dir, less any .git.
func (s *Server) CommitDir(repo, dir string) (rev string, err error) {
	var changes strings.Builder
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == ".git":
			return nil
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(filepath.Join(dir, name))
			addFile(&changes, name, fs.ModeSymlink, target)
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		addFile(&changes, name, info.Mode(), string(content))
		return err
	})
	if err != nil {
		return "", err
	}
	return s.commit(repo, "main", "deleteall\n"+changes.String())
}

// commit names the repository in the message, so that no two share a commit.
func (s *Server) commit(repo, branch, changes string) (string, error) {
	ref, parent := "refs/heads/"+branch, ""
	packed, _ := os.ReadFile(filepath.Join(s.Path(repo), "packed-refs"))
	if _, err := os.Stat(filepath.Join(s.Path(repo), ref)); err == nil || bytes.Contains(packed, []byte(" "+ref+"\n")) {
		parent = "from " + ref + "^0\n"
	}
	script := fmt.Sprintf("commit %s\nmark :1\ncommitter Test <test@example.com> 1700000000 +0000\ndata %d\n%s\n%s%s\nget-mark :1\n",
		ref, len(repo), repo, parent, changes)
	return s.GitInput(repo, script, "-c", "core.fsync=none", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet")
}

func addFile(script *strings.Builder, name string, mode fs.FileMode, content string) {
	gitMode := "100644"
	if mode&fs.ModeSymlink != 0 {
		gitMode = "120000"
	} else if mode&0o100 != 0 {
		gitMode = "100755"
	}
	fmt.Fprintf(script, "M %s inline %s\ndata %d\n%s\n", gitMode, quote(name), len(content), content)
}

func quote(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}
