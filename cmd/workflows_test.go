package cmd_test

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

// runWorkflow runs an example workflow's scripts in ~/repo as a runner would, but for the one that installs clawd.
func runWorkflow(t *testing.T, u *clawdtest.User, name string) (output string, err error) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.Read(t, "../examples/ci", name+".yml")), &workflow))
	for _, step := range workflow.Jobs[name].Steps {
		if step.Run == "" || step.Name == "Install clawd" {
			continue
		}
		shell := u.Command("/bin/bash", "-ec", step.Run)
		shell.Dir = u.Path("repo")
		shell.Env = append(shell.Env, "GITHUB_ACTIONS=true", "RUNNER_TEMP="+u.Home)
		out, err := shell.CombinedOutput()
		if output += string(out); err != nil {
			return output, err
		}
	}
	return output, nil
}

func TestExampleWorkflows(t *testing.T) {
	t.Parallel()
	u := clawdtest.NewUser(t)
	const config = `plugin "alpha" { source = "github:acme/alpha" }`
	u.Publish(t, "alpha", clawdtest.Plugin("alpha", "v1"))
	u.Write(t, map[string]string{
		"repo/clawd.hcl": config,
		// It has a pull request once one has been created.
		".local/bin/gh": "#!/bin/sh\ncase $2 in list) cat ~/open 2>/dev/null ;; *) echo gh $1 $2; echo 1 > ~/open; cat ~/review.md ;; esac\n",
	})
	shell := func(script string) string { return u.Run(t, "/bin/sh", "-ec", "cd repo; "+script) }
	shell(`clawd lock; git init -qb main; git add .; git -c user.name=t -c user.email=t@example.com commit -qm start
		git init -q --bare ../origin; git remote add origin ../origin`)
	passes := func(name string) string {
		t.Helper()
		out, err := runWorkflow(t, u, name)
		if err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
		shell("git switch -q main")
		return out
	}

	wantParts(t, passes("validate"), "the checks pass")
	wantNone(t, passes("update"), "gh pr")
	rev := u.Publish(t, "alpha", clawdtest.Plugin("alpha", "v2"))
	wantParts(t, passes("update"), "gh pr create", "+Run alpha v2.")
	wantParts(t, shell("git -C ../origin show clawd-update:clawd.lock"), rev)

	long := clawdtest.Plugin("alpha", "v3")
	long["skills/alpha/SKILL.md"] += strings.Repeat("Another line of the skill.\n", 3000)
	u.Publish(t, "alpha", long)
	wantParts(t, passes("update"), "gh pr edit", "too long to show")

	u.Write(t, map[string]string{"repo/clawd.hcl": strings.Replace(config, "acme/alpha", "acme/alpha/main", 1)})
	out, err := runWorkflow(t, u, "validate")
	if err == nil {
		t.Error("a stale lockfile passes")
	}
	wantParts(t, out, "::error file=clawd.hcl,line=1::")
}
