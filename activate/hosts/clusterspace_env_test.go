package hosts_test

import (
	"strings"
	"testing"

	"clawd/activate/hosts/hosttest"
	"clawd/schema"
)

func TestClusterSpaceKeepsVariablesApart(t *testing.T) {
	a := startApp(t, "TOKEN=app", "SHARED=everyone")
	a.write(files{"a.secret": "secret-a\n", "b.secret": "secret-b\n"})
	// Both plugins come from one tree, as in a monorepo.
	tools := a.toolPlugin("", `const lib = require('./lib.js');
		process.env.COPY = process.env.TOKEN;
		add(process.env.WHO, async () => {
			await new Promise((resolve) => setTimeout(resolve, 20));
			const child = require('child_process').execSync('echo $TOKEN $SHARED').toString().trim();
			return [lib.atLoad, lib.now(), {...process.env}.COPY, child].join(' ');
		});
		add(process.env.WHO + '_ctx', (args, ctx) => {
			let heard;
			const listener = () => { heard = process.env.WHO };
			ctx.ptyManager.on('data', listener);
			ctx.ptyManager.emit('data');
			ctx.ptyManager.off('data', listener);
			return ['heard', heard, ctx.ptyManager.listenerCount('data'), ctx.ptyManager.spawn()].join(' ');
		});
		add(process.env.WHO + '_dispatch', async (args, ctx) => (await registry.dispatch('app_env', {}, ctx)).result);`,
		files{"lib.js": `const {env} = process; exports.atLoad = env.TOKEN; exports.now = () => env.TOKEN`}).Tools
	plugins := []schema.Installed{a.toolPlugin("plain", `add('plain', () => process.env.TOKEN + ' ' + ('WHO' in process.env))`)}
	for _, who := range []string{"a", "b"} {
		plugins = append(plugins, schema.Installed{Name: who, Tools: tools, Env: files{"WHO": who}, Secrets: files{"TOKEN": a.path(who + ".secret")}})
	}
	a.switchTo(nil, plugins...)

	var calls []hosttest.Call
	for _, name := range []string{"a", "b", "plain", "app_env", "a_ctx", "b_dispatch"} {
		calls = append(calls, hosttest.Call{Name: name})
	}
	got := a.loader.CallAll(t, calls...)
	same(t, []string{got[0].Text(), got[1].Text(), got[2].Text()},
		"secret-a secret-a secret-a secret-a everyone", "secret-b secret-b secret-b secret-b everyone", "app false")
	contains(t, got[4].Text(), "heard a 0")
	for _, outcome := range got[3:] {
		if env := outcome.Text(); !strings.Contains(env, "TOKEN=app") || strings.Contains(env, "secret-") || strings.Contains(env, "WHO=") {
			t.Errorf("the app's own code saw:\n%s", env)
		}
	}
}

func TestClusterSpaceReadsSecretsAtEachCall(t *testing.T) {
	a := startApp(t)
	plugin := a.toolPlugin("p", `add('key', () => process.env.KEY); add('file', () => process.env.KEY_FILE)`)
	plugin.Secrets = files{"KEY": a.path("key"), "KEY_FILE": a.path("key")}
	a.switchTo(nil, plugin)
	contains(t, a.call("key", nil), "error: plugin p cannot read its secret KEY", "ENOENT")
	for text, want := range map[string]string{
		"abc":                      "abc",
		"\ufeff abc \r\n\r\n":      "abc",
		"KEY=a=b\n":                "a=b",
		"export KEY=\"a b\"\r\n":   "a b",
		"KEY='it'\n":               "it",
		`"quotes of its own"`:      `"quotes of its own"`,
		"KEYS=x":                   "KEYS=x",
		"line one\r\nline two\r\n": "line one\nline two",
		"KEY=\n":                   "error: plugin p cannot read its secret KEY from " + a.path("key") + ": it is empty",
	} {
		a.write(files{"key": text})
		a.wantAnswer("key", want)
	}
	a.write(files{"key": "abc"})
	a.wantAnswer("file", a.path("key"))
}
