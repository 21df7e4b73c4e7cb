package hosts_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"clawd/activate/hosts/hosttest"
	"clawd/schema"
	"clawd/schema/testkit"
)

const toolsDir = ".config/ClusterSpace/clusterspace-data/config/tools"

// app is a running ClusterSpace loader on a machine.
type app struct {
	*machine
	loader *hosttest.ClusterSpace
}

func startApp(t *testing.T, env ...string) app {
	t.Parallel()
	m := newMachine(t, nil)
	return app{m, hosttest.StartClusterSpace(t, m.Home, m.path(toolsDir), env...)}
}

func (a app) switchTo(tree map[string]string, plugins ...schema.Installed) {
	a.apply(a.selected(false, schema.HostConfig{Kind: "clusterspace"}), tree, plugins...)
}

// wantTools checks the registry, leaving out the loader's app_env.
func (a app) wantTools(want ...string) {
	a.Helper()
	same(a, slices.DeleteFunc(a.loader.Tools(a), func(name string) bool { return name == "app_env" }), want...)
}

func (a app) call(name string, args map[string]any) string {
	a.Helper()
	return a.loader.Call(a, name, args).Text()
}

func (a app) wantAnswer(name, want string) {
	a.Helper()
	same(a, []string{a.call(name, nil)}, want)
}

// toolPlugin stores a plugin with one tool file, whose register function has the given body.
// In it, add(name, run) registers a tool.
func (a app) toolPlugin(name, body string, others ...files) schema.Installed {
	all := files{"tool.js": `function register(registry) {
		const add = (name, run) => registry.register({name, description: name, parameters: {type: 'object'}, run});
		` + body + "\n}\nmodule.exports = { register }"}
	for _, more := range others {
		maps.Copy(all, more)
	}
	return schema.Installed{Name: name, Tools: []string{a.store(all) + "/tool.js"}}
}

func TestClusterSpaceFollowsEachSwitch(t *testing.T) {
	a := startApp(t)
	a.write(files{toolsDir + "/mine.js": `module.exports = (r) => r.register({name: 'mine', run: () => 'mine'})`})
	version := func(n, extra string) schema.Installed {
		return a.toolPlugin("clock", `add('now', () => require('dep') + require('./lib/v.json'));`+extra,
			files{"node_modules/dep/index.js": "module.exports = 'v'", "lib/v.json": n})
	}
	one, two := version("1", ""), version("2", "add('later', () => 0)")
	counter := a.toolPlugin("counter", `let n = 0; add('count', () => ++n)`)

	a.switchTo(nil, one, counter)
	a.wantAnswer("now", "v1")
	a.wantAnswer("count", "1")
	a.switchTo(nil, two, counter)
	a.wantAnswer("now", "v2")
	a.wantAnswer("count", "2")
	a.wantTools("browser_navigate", "count", "later", "mine", "now")
	a.switchTo(nil, one)
	a.wantAnswer("now", "v1")
	a.wantTools("browser_navigate", "mine", "now")
	a.apply(nil, nil)
	a.wantTools("browser_navigate", "mine")
}

func TestClusterSpaceTakesEachExportStyle(t *testing.T) {
	a := startApp(t)
	register := func(name string) string { return `(r) => r.register({name: '` + name + `', run: () => 1})` }
	dir := a.store(files{
		"a.js": "module.exports = " + register("a"),
		"b.js": "exports.default = " + register("b"),
		"c.js": "\ufeffmodule.exports = {register: " + register("c") + "}\r\n",
		"d.js": "exports.helper = 1",
	})
	a.switchTo(nil, schema.Installed{Name: "styles", Tools: []string{dir + "/a.js", dir + "/b.js", dir + "/c.js", dir + "/d.js"}})
	a.wantTools("a", "b", "browser_navigate", "c")
}

func TestClusterSpaceSparesOtherPlugins(t *testing.T) {
	a := startApp(t)
	async := a.toolPlugin("async", `add('half3', () => 1); return Promise.reject(new Error('too late'))`)
	a.switchTo(nil,
		a.toolPlugin("throws", `add('half1', () => 1); throw new Error('boom')`),
		a.toolPlugin("syntax", `add(`),
		a.toolPlugin("name", `add('half2', () => 1); add('has space', () => 1)`),
		async,
		a.toolPlugin("good", `add('good', () => 'first'); add('fails', () => { throw new Error('no luck') })`),
		a.toolPlugin("second", `add('half4', () => 1); add('good', () => 'second')`),
	)
	a.wantTools("browser_navigate", "fails", "good")
	a.wantAnswer("good", "first")
	a.wantAnswer("fails", "error: no luck")
	contains(t, a.loader.Log(t), "plugin throws", "boom", "SyntaxError", `"has space"`, "too late", "plugin good has a tool named good")
	a.switchTo(nil)
	a.wantTools("browser_navigate")
}

func TestClusterSpaceOverrides(t *testing.T) {
	a := startApp(t)
	replaces := a.toolPlugin("nav", `add('browser_navigate', () => 'ours')`)
	removes := a.toolPlugin("nav", `registry.unregister('browser_navigate')`)
	for _, plugin := range []schema.Installed{replaces, removes} {
		a.switchTo(nil, plugin)
		a.wantAnswer("browser_navigate", "built-in")
	}
	contains(t, a.loader.Log(t), `override = ["browser_navigate"]`)

	// Every state follows every other, itself included.
	replaces.Override, removes.Override = []string{"browser_navigate"}, []string{"browser_navigate"}
	states := []struct {
		enter func()
		want  string
	}{
		{func() { a.switchTo(nil, replaces) }, "ours"},
		{func() { a.switchTo(nil, removes) }, "error: no tool browser_navigate"},
		{func() { a.switchTo(nil) }, "built-in"},
		{func() { a.apply(nil, nil) }, "built-in"},
	}
	for _, from := range states {
		for _, to := range states {
			from.enter()
			a.wantAnswer("browser_navigate", from.want)
			to.enter()
			a.wantAnswer("browser_navigate", to.want)
		}
	}
}

func TestClusterSpaceSaysWhenABuiltInCannotReturn(t *testing.T) {
	a := startApp(t, "SEALED_REGISTRY=1")
	plugin := a.toolPlugin("nav", `add('browser_navigate', () => 'ours')`)
	plugin.Override = []string{"browser_navigate"}
	for range 2 {
		a.switchTo(nil, plugin)
		a.wantAnswer("browser_navigate", "ours")
	}
	a.switchTo(nil)
	a.wantTools()
	contains(t, a.loader.Log(t), "restart ClusterSpace to get its own browser_navigate back")
}

func TestClusterSpaceWithAThousandPlugins(t *testing.T) {
	a := startApp(t)
	var plugins []schema.Installed
	for i := range 1000 {
		plugin := a.toolPlugin(fmt.Sprint("p", i), fmt.Sprintf(`console.log('ran'); add('t%d', () => process.env.N)`, i))
		plugin.Commands, plugin.Env = []string{fmt.Sprint("c", i)}, map[string]string{"N": fmt.Sprint(i)}
		plugins = append(plugins, plugin)
	}
	a.switchTo(nil, plugins...)
	a.wantAnswer("t999", "999")
	plugins[7].Env["N"] = "changed"
	a.switchTo(nil, plugins...)
	a.wantAnswer("t7", "changed")
	same(t, []int{len(a.loader.Tools(t)), strings.Count(a.loader.Log(t), "ran\n")}, 2002, 1001)
}

func TestClusterSpacePathStaysText(t *testing.T) {
	a := startApp(t)
	a.Current = a.path("'\"\\ `${x}` $& */ /* @modules */\n\u2028/current")
	a.switchTo(nil, a.toolPlugin("p", `add('works', () => 'yes')`))
	a.wantAnswer("works", "yes")
	testkit.Must(t, os.Remove(a.Current))
	a.replace(a.outward[0], testkit.Read(t, a.outward[0]))
	a.wantTools("browser_navigate")
}
