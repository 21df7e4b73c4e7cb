package proof

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"clawd/activate/hosts/hosttest"
	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

// Each script is an ordinary input of a kind that has broken other installers.
func TestOrdinaryInputs(t *testing.T) {
	t.Parallel()
	testscript.Run(t, clawdtest.Scripts(t, "testdata/inputs"))
}

func TestTheRealHostsListUntidySkills(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Publish(t, "untidy", files{
		"skills/bom/SKILL.md":    "\ufeff" + skill("bom"),
		"skills/crlf/SKILL.md":   strings.ReplaceAll(skill("crlf"), "\n", "\r\n"),
		"skills/lower/skill.md":  skill("lower"),
		"skills/colon/SKILL.md":  "---\nname: colon\ndescription: A skill. Use when: always\n---\n",
		"skills/folder/SKILL.md": skill("other-name"),
	})
	u.Config(t, allHosts+plugins("untidy"))
	says(t, u.clawd(t, "apply"), "5 skills")
	for _, kind := range []string{"clawdbot", "openclaw"} {
		t.Run(kind, func(t *testing.T) {
			listed := hosttest.Real(t, kind, u.Home).Skills(t)
			for _, name := range []string{"bom", "crlf", "lower", "colon", "other-name"} {
				if s := listed[name]; !s.Eligible || !strings.HasPrefix(s.Description, "A skill.") {
					t.Errorf("%s is listed as %+v", name, s)
				}
			}
		})
	}
}

func TestAnActivationThatFailsHalfwayLeavesNoLink(t *testing.T) {
	t.Parallel()
	u, log := newQuickUser(t), filepath.Join(t.TempDir(), "steps")
	u.Binary = clawdtest.Binary(t, "-tags", "faults")
	u.release(t, "alpha", "v1")
	u.release(t, "beta", "v1")
	u.Config(t, allHosts+plugins("alpha"))
	u.clawd(t, "apply")
	without := u.visible(t)
	u.Config(t, allHosts+plugins("alpha", "beta"))
	reset := u.save(t)
	u.with("CLAWD_FAULT_LOG="+log).clawd(t, "apply")

	steps := strings.Split(testkit.Read(t, log), "\n")
	lastLink := slices.IndexFunc(steps, func(step string) bool { return strings.HasSuffix(step, " symlink "+u.Path("clawd/skills/beta")) })
	for _, kind := range []string{"kill", "eio"} {
		reset(t)
		if out, code := u.with(fmt.Sprint("CLAWD_FAULT=", kind, ":", lastLink+1)).try(t, "apply"); code == 0 {
			t.Fatalf("the fault was not met:\n%s", out)
		}
		if left := strings.Contains(u.visible(t), "bin/beta"); left != (kind == "kill") {
			t.Fatalf("after %s, a link is left: %v", kind, left)
		}
		u.Config(t, allHosts+plugins("alpha"))
		u.clawd(t, "apply")
		same(t, "the home", u.visible(t), without)
	}
}

func TestPathsThatDifferOnlyInCase(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Publish(t, "evil", withSkill(files{"skills/a/notes": "lower", "skills/a/NOTES": "upper"}))
	u.Config(t, plugins("evil"))
	if _, err := os.Stat(u.Path(".CONFIG")); err == nil {
		says(t, u.refused(t, "apply"), `"skills/a/NOTES" and "skills/a/notes" are the same name on this file system`)
		return
	}
	u.clawd(t, "apply")
	same(t, "the two files", testkit.Read(t, u.Path("clawd/skills/a/notes"))+" "+testkit.Read(t, u.Path("clawd/skills/a/NOTES")), "lower upper")
}
