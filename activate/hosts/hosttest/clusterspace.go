package hosttest

import (
	"encoding/json"
	"testing"

	"clawd/resolve/proc"
)

// ClusterSpace is a running Node process that loads a tools folder as
// ClusterSpace does, with fs.watch and require. Its built-in browser_navigate
// answers "built-in", and app_env the output of env(1), as does ctx.ptyManager.spawn().
// Each method first waits until the process has seen every earlier change to the folder.
type ClusterSpace struct{ *driver }

// StartClusterSpace starts one until the test ends. env adds to its HOME and PATH.
func StartClusterSpace(t testing.TB, home, toolsDir string, env ...string) *ClusterSpace {
	t.Helper()
	cmd := proc.Command(t.Context(), Node(t), script(t, "clusterspace.js"), toolsDir)
	cmd.Env = append([]string{"HOME=" + home, "PATH=/usr/bin:/bin"}, env...)
	app := &ClusterSpace{startDriver(t, cmd)}
	app.Tools(t)
	return app
}

// Tools returns the sorted names in the registry.
func (c *ClusterSpace) Tools(t testing.TB) []string {
	t.Helper()
	var names []string
	c.ask(t, &names, "tools")
	return names
}

// Call is a tool call by the model.
type Call struct {
	Name string         `json:"name"`
	Args map[string]any `json:"args"`
}

// Outcome is what the registry answers: the tool's result, or what it threw.
type Outcome struct {
	OK     bool
	Result json.RawMessage
	Error  string
}

// Text returns the error, a result that is a string, or any other result as JSON.
func (o Outcome) Text() string {
	var text string
	if !o.OK {
		return "error: " + o.Error
	} else if json.Unmarshal(o.Result, &text) == nil {
		return text
	}
	return string(o.Result)
}

// Call runs one tool.
func (c *ClusterSpace) Call(t testing.TB, name string, args map[string]any) Outcome {
	t.Helper()
	return c.CallAll(t, Call{name, args})[0]
}

// CallAll runs several tools at the same time.
func (c *ClusterSpace) CallAll(t testing.TB, calls ...Call) []Outcome {
	t.Helper()
	var outcomes []Outcome
	c.ask(t, &outcomes, "call", calls)
	return outcomes
}
