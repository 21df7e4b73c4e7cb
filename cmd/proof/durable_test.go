package proof

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"clawd/activate/stamp"
	"clawd/cmd/clawdtest"
	"clawd/resolve"
	"clawd/schema/testkit"
)

// A call is a system call that changed or synced something in the home.
type call struct{ name, path, from string }

// traced runs the trial's command under strace.
func (r *trial) traced(t *testing.T, u user) (calls []call) {
	const watched = "openat,write,pwrite64,copy_file_range,ftruncate,mkdirat,symlinkat,linkat,?renameat,renameat2,unlinkat,fchmodat,fsync,fdatasync,syncfs"
	log := filepath.Join(t.TempDir(), "trace")
	r.reset(t)
	cmd := exec.Command(testkit.Need(t, "strace"), slices.Concat([]string{"-f", "-y", "-z", "-s0", "-o", log, "-e", "trace=" + watched, u.Binary}, r.args)...)
	cmd.Dir, cmd.Env = u.Home, u.Env
	if out, code := outcome(t, cmd); code != 0 {
		t.Fatalf("exit code %d:\n%s", code, out)
	}
	shape, operand := regexp.MustCompile(`^\d+ +(\w+)\((.*)\) += `), regexp.MustCompile(`\w<([^>]*)>(?:, "([^"]+)")?`)
	for line := range strings.Lines(testkit.Read(t, log)) {
		m := shape.FindStringSubmatch(line)
		if m == nil || m[1] == "openat" && !strings.Contains(m[2], "O_CREAT") {
			continue
		}
		c := call{name: strings.TrimSuffix(m[1], "2")}
		for _, o := range operand.FindAllStringSubmatch(m[2], -1) {
			if c.from, c.path = c.path, o[2]; !filepath.IsAbs(c.path) {
				c.path = filepath.Join(o[1], o[2])
			}
		}
		if strings.HasPrefix(c.path, u.Home) {
			calls = append(calls, c)
		}
	}
	return calls
}

// A power cut may lose a file's content until the file is synced, and a name until its folder is.
func TestDataIsSyncedBeforeItIsPublished(t *testing.T) {
	t.Parallel()
	for _, s := range append(scenarios(), building()) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r := newTrial(t, newQuickUser(t), s)
			calls := r.traced(t, r.user)
			current, disposable := r.Path(dataDir, "profiles/user/current"), disposables(r.user, calls)
			unsynced := map[string]call{} // what to sync, and why
			var published []call
			for _, c := range calls {
				switch {
				case c.name == "syncfs":
					clear(unsynced)
				case c.name == "fsync" || c.name == "fdatasync":
					delete(unsynced, c.path)
				case disposable(c.path):
				case c.name == "write" || c.name == "pwrite64" || c.name == "copy_file_range" || c.name == "ftruncate":
					unsynced[c.path] = c
				case c.name == "renameat":
					for path, cause := range unsynced {
						if c.path == current || path == c.from {
							t.Errorf("%s is published before a sync of %v", c.path, cause)
						}
					}
					published, unsynced[filepath.Dir(c.path)] = append(published, c), c
				case c.name == "unlinkat" && strings.HasPrefix(c.path, r.Path(dataDir, "store")):
					if cause, ok := unsynced[r.Path(dataDir, "valid")]; ok && cause.name == "unlinkat" {
						t.Errorf("%s is removed before a sync of %v", c.path, cause)
					}
				case c.path != r.Path(dataDir, "profiles/user/journal") || c.name != "unlinkat": // one that comes back does no harm
					unsynced[filepath.Dir(c.path)] = c
				}
			}
			if len(published) == 0 {
				t.Fatalf("the trace has no rename: %v", calls)
			}
			for _, c := range published {
				if cause, ok := unsynced[filepath.Dir(c.path)]; ok {
					t.Errorf("the run ended before a sync of %v", cause)
				}
			}
		})
	}
}

// disposables are what a power cut may take: scratch files, hints and the hosts' nudges.
func disposables(u user, calls []call) func(path string) bool {
	prefixes := []string{u.Path(dataDir, "tmp"), u.Path(dataDir, "synced")}
	for _, c := range calls {
		if c.name == "renameat" && slices.Contains([]string{".clawd-generation", stamp.Name, resolve.MemoName}, filepath.Base(c.path)) {
			prefixes = append(prefixes, c.from, c.path)
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	}
}

// A write that went around the fault hook would be a step at which no test stops.
func TestTheFaultHookSeesEveryWrite(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			u, log := newQuickUser(t), filepath.Join(t.TempDir(), "steps")
			u.Binary = clawdtest.Binary(t, "-tags", "faults")
			calls := newTrial(t, u, s).traced(t, u.with("CLAWD_FAULT_LOG="+log))
			steps := testkit.Read(t, log)
			for _, c := range calls {
				replaced := slices.ContainsFunc(calls, func(rename call) bool { // renameio's temporary file is part of one step
					return rename.from == c.path && strings.Contains(steps, " replace "+rename.path+"\n")
				})
				if !replaced && !strings.Contains(steps, " "+c.path+"\n") {
					t.Errorf("no step for %v", c)
				}
			}
		})
	}
}
