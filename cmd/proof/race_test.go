package proof

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"clawd/cmd/clawdtest"
	"clawd/resolve/git/gittest"
	"clawd/schema/testkit"
)

// newRacingUser has a clawd with the race detector if the test has it.
func newRacingUser(t *testing.T) user {
	u := newQuickUser(t)
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		u.Binary = clawdtest.Binary(t, "-race")
	}
	return u.with("GORACE=atexit_sleep_ms=0")
}

func TestRaceOfSixteenRunsAndAReader(t *testing.T) {
	t.Parallel()
	const runners, rounds = 16, 8
	u := newRacingUser(t)
	u.release(t, "alpha", "v0")
	u.release(t, "beta", "v0")
	u.Config(t, allHosts+plugins("beta")+"plugin \"alpha\" {\n  source = \"github:acme/alpha\"\n  env = { THROUGH = \"a launcher\" }\n}\n")
	u.clawd(t, "apply")
	var runs, reader sync.WaitGroup
	for seed := range runners {
		testkit.Write(t, u.Path(fmt.Sprint("dev", seed)), clawdtest.Plugin("alpha", fmt.Sprint("v", seed+1)))
	}
	for seed := range runners {
		commands := []string{fmt.Sprint("apply --dev alpha=dev", seed), "apply", "disable beta", "enable beta", "rollback", "rollback", "gc --keep 2", "gc --keep 4"}
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		runs.Go(func() {
			for _, i := range random.Perm(rounds) {
				out, err := u.Command("clawd", strings.Fields(commands[i])...).CombinedOutput()
				if err != nil && !strings.Contains(string(out), "there is no earlier generation") || strings.Contains(string(out), "DATA RACE") {
					t.Errorf("clawd %s: %v\n%s", commands[i], err, out)
				}
			}
		})
	}
	ctx, stop := context.WithCancel(t.Context())
	answers, calls := map[string]bool{}, 0
	reader.Go(func() {
		for whole := regexp.MustCompile(`^alpha v\d+\n$`); ctx.Err() == nil; calls++ {
			out, err := u.Command("alpha").CombinedOutput()
			if answers[string(out)] = true; err != nil || !whole.Match(out) {
				t.Errorf("call %d: %v\n%s", calls, err, out)
			}
		}
	})
	runs.Wait()
	stop()
	reader.Wait()
	t.Logf("%d calls reached %d versions", calls, len(answers))

	u.clawd(t, "verify")
	var history []struct{ Number int }
	u.json(t, &history, "generations")
	for _, g := range history {
		u.clawd(t, "rollback", fmt.Sprint(g.Number))
		version := strings.Fields(u.Run(t, "alpha"))[1]
		says(t, testkit.Read(t, u.Path("clawd/skills/alpha/SKILL.md")), "Run alpha "+version+".")
	}
	count(t, runners*rounds, "runs, sixteen at a time")
}

// The runs are of different projects, so that only the store's own locks keep them apart.
func TestRaceForAnEmptyStore(t *testing.T) {
	t.Parallel()
	u, names := newRacingUser(t), []string{"alpha", "beta", "gamma", "delta"}
	for _, name := range names {
		u.Publish(t, name, files{"skills/" + name + "/SKILL.md": skill(name), "skills/" + name + "/bulk": strings.Repeat(name, 1<<16)})
	}
	var runs sync.WaitGroup
	for i := range 16 {
		config := fmt.Sprint("project", i, "/clawd.hcl")
		u.Write(t, files{config: "scope = \"project\"\nhost \"claude\" {}\n" + plugins(names...)})
		runs.Go(func() {
			if out, err := u.Command("clawd", "apply", "--config", config).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", config, err, out)
			}
		})
	}
	runs.Wait()
	u.clawd(t, "verify")
	for i := range 16 {
		for _, name := range names {
			if testkit.Read(t, u.Path(fmt.Sprint("project", i), ".claude/skills", name, "bulk")) != strings.Repeat(name, 1<<16) {
				t.Errorf("project %d has only a part of %s", i, name)
			}
		}
	}
}

func TestRaceLoserSaysWhomItWaitsFor(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"apply", "gc"} {
		u := newRacingUser(t)
		u.release(t, "alpha", "v1")
		u.Config(t, plugins("alpha"))
		holding, release := make(chan bool), make(chan bool)
		u.Git.SetHook(gittest.First(1, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
			close(holding)
			<-release
			git.ServeHTTP(w, r)
		}))
		holder, waiter := u.Command("clawd", "apply"), u.Command("clawd", command)
		testkit.Must(t, holder.Start())
		<-holding
		stderr, err := waiter.StderrPipe()
		testkit.Must(t, err)
		testkit.Must(t, waiter.Start())
		line, _ := bufio.NewReader(stderr).ReadString('\n') // says reports a short one
		close(release)
		_, _ = io.Copy(io.Discard, stderr)
		testkit.Must(t, holder.Wait())
		testkit.Must(t, waiter.Wait())
		says(t, line, fmt.Sprintf("Waiting for clawd apply (pid %d)", holder.Process.Pid))
		says(t, u.Run(t, "alpha"), "alpha v1")
	}
}
