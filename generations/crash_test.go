package generations

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clawd/generations/disk"
	"clawd/schema/testkit"
)

var (
	first  = set{"a": 1, "b": 2, "c": 1}
	second = set{"a": 2, "b": 3, "d": 1} // a and b change their shape, c goes and d comes
)

// A scenario is a run to cut off at every step.
type scenario struct {
	name          string
	history       []set
	files         map[string]string // the user's, written after the history
	run           func(w world) error
	before, after set
	rescued       []string // contents that must end up in backups/
}

func scenarios() []scenario {
	stray := filepath.Join(dataDir, "store", string(pluginEntry("c", 1)), "notes")
	return []scenario{
		{name: "first apply", after: set{"a": 1}, run: func(w world) error { return w.apply(set{"a": 1}, SwitchOptions{}) }},
		{name: "upgrade", history: []set{first}, before: first, after: second, run: func(w world) error { return w.apply(second, SwitchOptions{}) }},
		{name: "replace", history: []set{{"a": 1}}, before: set{"a": 1}, after: set{"a": 3}, run: func(w world) error { return w.apply(set{"a": 3}, SwitchOptions{Replace: true}) }},
		{name: "remove all", history: []set{{"b": 2}}, before: set{"b": 2}, run: func(w world) error { return w.apply(set{}, SwitchOptions{}) }},
		{name: "rollback", history: []set{first, second}, before: second, after: first, run: func(w world) error { return w.rollback(1) }},
		{
			name: "backup", history: []set{{}}, files: map[string]string{".local/bin/a/mine": "my folder", ".host": "my file"}, after: set{"a": 1},
			run: func(w world) error { return w.apply(set{"a": 1}, SwitchOptions{Backup: true}) }, rescued: []string{"my file", "my folder"},
		},
		{
			name: "repair", history: []set{{"a": 1}}, files: map[string]string{"clawd.lock": "stale"}, before: set{"a": 1}, after: set{"a": 1},
			run: func(w world) error { return w.apply(set{"a": 1}, SwitchOptions{}) },
		},
		{name: "write file", history: []set{{}}, run: func(w world) error {
			return w.with(false, func(h *Home) error { return h.WriteFile(context.Background(), w.edit("clawd.lock", "new pins")) })
		}},
		{
			name: "gc", history: []set{first, second}, files: map[string]string{stray: "a skill's data"}, before: second, after: second, rescued: []string{"a skill's data"},
			run: func(w world) error { _, err := w.gc(GCOptions{}); return err },
		},
	}
}

func (s scenario) setUp(t testing.TB) world {
	w := newWorld(t)
	w.mustApply(t, s.history...)
	w.write(t, s.files)
	return w
}

// TestMain turns the test binary into one run of clawd where a test asks for that.
func TestMain(m *testing.M) {
	job, w := os.Getenv("CLAWD_TEST_JOB"), world(os.Getenv("CLAWD_TEST_WORLD"))
	if job == "" {
		os.Exit(m.Run())
	}
	disk.Intercept(disk.Fault(os.Getenv("CLAWD_FAULT"), io.Discard))
	if err := runJob(job, w); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (w world) child(job, fault string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "CLAWD_TEST_JOB="+job, "CLAWD_TEST_WORLD="+string(w), "CLAWD_FAULT="+fault, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// trace returns the steps of a run, each as "op path".
func trace(t testing.TB, run func() error) (steps []string) {
	t.Helper()
	var log bytes.Buffer
	defer disk.Intercept(disk.Fault("", &log))()
	testkit.Must(t, run())
	for line := range strings.Lines(log.String()) {
		_, step, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		steps = append(steps, step)
	}
	return steps
}

// disturb runs a job with a fault: in a process of its own if that is to be killed.
func (w world) disturb(t *testing.T, job, kind string, step int) error {
	fault := fmt.Sprint(kind, ":", step)
	if kind != "kill" {
		defer disk.Intercept(disk.Fault(fault, io.Discard))()
		return runJob(job, w)
	}
	out, err := w.child(job, fault).CombinedOutput()
	if err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the run was not killed: %v\n%s", err, out)
	}
	return err
}

func faultKinds() []string { return []string{"kill", "eio", "full"} }

func TestEveryCrashPointAndFault(t *testing.T) {
	total := 0
	for _, s := range scenarios() {
		clean := s.setUp(t)
		old := clean.outside(t)
		steps := trace(t, func() error { return s.run(clean) })
		fresh, kept := clean.outside(t), clean.collected(t)
		commit := slices.IndexFunc(steps, func(step string) bool {
			return strings.HasPrefix(step, "rename ") && (strings.HasSuffix(step, "/current") || strings.HasSuffix(step, "/clawd.lock"))
		})
		total += len(steps)
		for _, kind := range faultKinds() {
			for i := range steps {
				t.Run(fmt.Sprint(s.name, "/", kind, "/", i+1), func(t *testing.T) {
					t.Log(steps[i])
					w := s.setUp(t)
					_, was := numberAt(w)
					err := w.disturb(t, s.name, kind, i+1)
					_, is := numberAt(w)
					shown, want := s.before, old
					if err == nil || is != was || i > commit {
						shown, want = s.after, fresh
					}
					w.shows(t, shown, err == nil)
					if kind != "kill" && is == was && i <= commit && err != nil {
						same(t, "after a failed run", w.outside(t), want)
					}

					testkit.Must(t, w.locked(func(*Home, *Profile) error { return nil }))
					same(t, "after recovery", w.outside(t), want)
					w.shows(t, shown, true)

					testkit.Must(t, s.run(w))
					same(t, "after the next run", w.outside(t), fresh)
					w.shows(t, s.after, true)
					equal(t, "damage", w.verify(t), "[]")
					equal(t, "the home after gc", w.collected(t), kept)
					equal(t, "backups", w.rescued(t), s.rescued)
				})
			}
		}
	}
	t.Logf("%d steps, each with %v", total, faultKinds())
}

func numberAt(w world) (p *Profile, n int) {
	p = (&Home{Dir: w.in(dataDir)}).Profile(User)
	n, _ = p.currentNumber()
	return p, n
}

// collected runs gc, and returns the paths that are left in the home.
func (w world) collected(t testing.TB) []string {
	_, err := w.gc(GCOptions{Keep: 10})
	testkit.Must(t, err)
	return slices.DeleteFunc(sortedKeys(w.snapshot(t, dataDir, "backups")), func(path string) bool { return path == "tmp" })
}

func (w world) rescued(t testing.TB) (contents []string) {
	for _, content := range w.snapshot(t, dataDir+"/backups") {
		if content != "folder" {
			contents = append(contents, content)
		}
	}
	slices.Sort(contents)
	return contents
}

func TestUninstallCanBeCutOffAnywhere(t *testing.T) {
	s := scenario{history: []set{{"a": 1}, {"a": 2}}}
	clean := s.setUp(t)
	steps := trace(t, func() error { return runJob("uninstall", clean) })
	for _, kind := range faultKinds() {
		for i := range steps {
			w := s.setUp(t)
			_ = w.disturb(t, "uninstall", kind, i+1)
			testkit.Must(t, runJob("uninstall", w))
			same(t, fmt.Sprint(kind, " at ", steps[i]), w.outside(t), clean.outside(t))
			equal(t, "the home", w.snapshot(t, dataDir), "map[]")
		}
	}
	t.Logf("%d steps, each with %v", len(steps), faultKinds())
}

// A power cut loses any step that no sync has followed.
func TestNothingIsPublishedBeforeItIsDurable(t *testing.T) {
	for _, s := range scenarios() {
		w := s.setUp(t)
		p, _ := numberAt(w)
		unsynced := map[string]string{} // what to sync → the step that needs it
		for _, step := range trace(t, func() error { return s.run(w) }) {
			op, path, _ := strings.Cut(step, " ")
			outward := !strings.HasPrefix(path, w.in(".local/share")) && path != w.in(".local")
			switch {
			case op == "rmdir" && disk.Exists(path), op == "mkdir" && path == p.in(generationsDir): // not empty; checked by its content
			case op == "syncfs":
				clear(unsynced)
			case op == "fsync":
				delete(unsynced, path)
			case path == p.CurrentPath(), op == "unlink" && path == p.in(journalFile):
				for dir, step := range unsynced {
					if disk.Exists(dir) && !strings.Contains(dir, "/generations") || path == p.CurrentPath() { // gc takes what is left of a dropped generation
						t.Errorf("%s: %s %s comes before a sync of %q", s.name, op, path, step)
					}
				}
				unsynced[p.dir] = step
			case outward && unsynced[p.dir]+unsynced[p.in(journalFile)] != "":
				t.Errorf("%s: %q comes before a sync of %q", s.name, step, unsynced[p.dir])
			case strings.Contains(path, "/synced"), strings.Contains(path, "/clawd/tmp"), strings.HasSuffix(path, ".nudge"),
				path == p.home.tempPath(w.in(".host"), User+w.in(".host/.nudge")): // losing these is harmless
			case op == "write":
				unsynced[path] = step
			default:
				unsynced[filepath.Dir(path)] = step
			}
		}
	}
}
