package hosttest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"clawd/schema/testkit"
)

// The ports are free, as each gateway has a network namespace of its own.
const (
	modelPort   = "18700"
	gatewayPort = "18789"
)

const gatewayConfig = `{
  gateway: {mode: "local", port: %s, auth: {mode: "token", token: "only-for-this-test"}},
  agents: {defaults: {model: {primary: "stub/stub"}}},
  models: {providers: {stub: {
    baseUrl: "http://127.0.0.1:%s/v1", apiKey: "none", api: "openai-completions",
    models: [{id: "stub", name: "stub", contextWindow: 1000000, maxTokens: 1000}],
  }}},
}`

// Gateway is a running host with one chat session, and a stub for its model.
type Gateway struct{ *driver }

// StartGateway writes the host's config, in place of any other, and runs its gateway until the test ends.
func (h *Host) StartGateway(t testing.TB) *Gateway {
	t.Helper()
	testkit.Write(t, filepath.Join(h.Home, "."+h.Kind), map[string]string{h.Kind + ".json": fmt.Sprintf(gatewayConfig, gatewayPort, modelPort)})
	argv := slices.Concat([]string{Node(t), script(t, "gateway.js"), modelPort, gatewayPort}, h.program)
	return &Gateway{startDriver(t, h.isolated(t, argv...))}
}

// Prompt sends a chat message, and returns the request that the model gets for
// it, as JSON. That has the tools, and each skill's name and description.
func (g *Gateway) Prompt(t testing.TB) string {
	t.Helper()
	var body string
	g.ask(t, &body, "prompt")
	return body
}

// WaitForPrompt chats until the prompt has the text. The hosts' watchers wait a moment before they report a change.
func (g *Gateway) WaitForPrompt(t testing.TB, text string) string {
	t.Helper()
	for range 5 {
		if prompt := g.Prompt(t); strings.Contains(prompt, text) {
			return prompt
		}
	}
	t.Fatalf("the model's prompt lacks %q", text)
	return ""
}
