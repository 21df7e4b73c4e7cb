package cmd_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"clawd/activate/hosts/hosttest"
	"clawd/cmd/clawdtest"
	"clawd/schema/testkit"
)

const clusterSpaceTools = ".config/ClusterSpace/clusterspace-data/config/tools"

// everywherePlugin adds to a Plugin a variable that its skill requires, and a
// ClusterSpace tool whose module and name tell the version.
func everywherePlugin(version string) map[string]string {
	files := clawdtest.Plugin("alpha", version)
	files["plugin.json"] = `{"name": "alpha", "skills": ["./skills/alpha"], "bin": {"alpha": "./bin/alpha"},
		"tools": ["./tools/probe.js"], "needs": {"requiredEnv": ["ALPHA_TOKEN"]}}`
	delete(files, "config/defaults.json")
	files["skills/alpha/SKILL.md"] = strings.Replace(files["skills/alpha/SKILL.md"], `"bins"`, `"env": ["ALPHA_TOKEN"], "bins"`, 1)
	files["lib/version.js"] = fmt.Sprintf("module.exports = %q", version)
	files["tools/probe.js"] = `const version = require('../lib/version.js');
		exports.register = (registry) => registry.register({
			name: 'probe_' + version, description: 'Probes.', parameters: {}, run: () => process.env.ALPHA_TOKEN,
		});`
	return files
}

func TestOneConfigDrivesEveryHost(t *testing.T) {
	t.Parallel()
	u := clawdtest.NewUser(t)
	gateways := []*hosttest.Host{hosttest.Real(t, "clawdbot", u.Home), hosttest.Real(t, "openclaw", u.Home)}
	u.Write(t, map[string]string{"token": "s3cret\n", clusterSpaceTools + "/mine.js": "module.exports = () => {}"})
	u.Config(t, "host \"clawdbot\" {}\nhost \"openclaw\" {}\nhost \"clusterspace\" {}\nhost \"claude\" {}\n")
	app := hosttest.StartClusterSpace(t, u.Home, u.Path(clusterSpaceTools))

	// With the version "", none of them may have the plugin.
	everyHostHas := func(version string) {
		t.Helper()
		for _, host := range gateways {
			skill, listed := host.Skills(t)["alpha"]
			if version == "" && listed || version != "" && (!skill.Eligible || skill.Description != "Use alpha "+version+".") {
				t.Fatalf("want version %q, and %s lists %+v", version, host.Kind, skill)
			}
		}
		tools := slices.DeleteFunc(app.Tools(t), func(name string) bool { return name != "alpha" && !strings.HasPrefix(name, "probe_") })
		if version == "" {
			if _, err := os.Lstat(u.Path(".claude/skills/alpha")); err == nil || len(tools) > 0 {
				t.Fatalf("ClusterSpace has %q, and Claude's link gives %v", tools, err)
			}
			return
		}
		if !slices.Equal(tools, []string{"alpha", "probe_" + version}) {
			t.Fatalf("want version %s, and ClusterSpace has %q", version, tools)
		}
		wantParts(t, app.Call(t, "probe_"+version, nil).Text(), "s3cret")
		wantNone(t, app.Call(t, "app_env", nil).Text(), "s3cret")
		wantParts(t, app.Call(t, "alpha", map[string]any{"args": []string{"$HOME"}}).Text(), "alpha "+version+" $HOME")
		wantParts(t, app.Call(t, "clawd_read_skill", map[string]any{"skill": "alpha"}).Text(), "Run alpha "+version)
		wantParts(t, testkit.Read(t, u.Path(".claude/skills/alpha/SKILL.md")), "Run alpha "+version)
	}

	u.Publish(t, "alpha", everywherePlugin("v1"))
	u.Run(t, "clawd", "add", "acme/alpha", "--secret", "ALPHA_TOKEN=token")
	everyHostHas("v1")
	u.Publish(t, "alpha", everywherePlugin("v2"))
	u.Run(t, "clawd", "lock", "update")
	u.Run(t, "clawd", "apply")
	everyHostHas("v2")
	u.Git.Close()
	u.Run(t, "clawd", "rollback")
	everyHostHas("v1")
	u.Run(t, "clawd", "remove", "alpha")
	everyHostHas("")

	u.Run(t, "clawd", "uninstall", "--yes")
	if tools := app.Tools(t); !slices.Equal(tools, []string{"app_env", "browser_navigate"}) {
		t.Errorf("after uninstall ClusterSpace has %q", tools)
	}
	testkit.Read(t, u.Path(clusterSpaceTools, "mine.js"))
}

func TestRunningGatewaysSeeAWatchedEdit(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"openclaw", "clawdbot"} {
		t.Run(kind, func(t *testing.T) {
			a := newAuthor(t)
			host := hosttest.Real(t, kind, a.Home)
			a.Config(t, watchedConfig+fmt.Sprintf("host %q {}\n", kind))
			watch := a.watch()
			gateway := host.StartGateway(t)
			wantParts(t, gateway.Prompt(t), "Use alpha v1.")
			a.save("src/alpha/skills/alpha/SKILL.md", clawdtest.Plugin("alpha", "edited")["skills/alpha/SKILL.md"])
			watch.await("is live")
			wantNone(t, gateway.WaitForPrompt(t, "Use alpha edited."), "Use alpha v1.")
		})
	}
}

// A launcher reads a secret in sh, and the ClusterSpace adapter in JavaScript.
func TestLaunchersAndClusterSpaceReadSecretsAlike(t *testing.T) {
	t.Parallel()
	u := clawdtest.NewUser(t)
	u.Write(t, map[string]string{
		"key":           "first",
		"p/plugin.json": `{"name": "p", "bin": {"show": "show"}, "tools": ["tool.js"], "needs": {"requiredEnv": ["KEY"]}}`,
		"p/show":        "#!/bin/sh\nprintf %s \"$KEY\"\n",
		"p/tool.js":     `exports.register = (registry) => registry.register({name: 'key', description: '', parameters: {}, run: () => process.env.KEY})`,
	})
	u.Config(t, `host "clusterspace" {}`)
	u.Run(t, "clawd", "add", "./p", "--secret", "KEY=key")
	app := hosttest.StartClusterSpace(t, u.Home, u.Path(clusterSpaceTools))

	// Both give "" for a file that they refuse.
	read := func(text string) string {
		t.Helper()
		testkit.Must(t, os.WriteFile(u.Path("key"), []byte(text), 0o600))
		fromLauncher, err := u.Command("show").Output()
		var fromAdapter string
		outcome := app.Call(t, "key", nil)
		if outcome.OK {
			testkit.Must(t, json.Unmarshal(outcome.Result, &fromAdapter))
		}
		if string(fromLauncher) != fromAdapter || outcome.OK != (err == nil) {
			t.Errorf("of %q the launcher reads %q (%v), and the adapter %q", text, fromLauncher, err, outcome.Text())
		}
		return fromAdapter
	}
	for text, want := range map[string]string{
		"abc":                      "abc",
		"\ufeff abc \r\n\r\n":      "abc",
		"KEY=a=b\n":                "a=b",
		"export KEY=\"a b\"\r\n":   "a b",
		"KEY= 'it'\n":              "it",
		`"quotes of its own"`:      `"quotes of its own"`,
		"KEYS=x":                   "KEYS=x",
		"$(date) `date` \\n * é":   "$(date) `date` \\n * é",
		"line one\r\nline two\r\n": "line one\nline two",
		"KEY=\n":                   "",
		"KEY=''":                   "",
		" \n":                      "",
	} {
		if got := read(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	pieces := []string{"KEY=", "export ", "export", " ", "\t", "\n", "\r", "\r\n", "\v", "\ufeff", "\u00a0", "\u2028", `"`, "'", `\`, "a", "é", "=", "#"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text string
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		read(text)
	}
}
