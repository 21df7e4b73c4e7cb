package cmd_test

import (
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	"clawd/resolve/git/gittest"
	"clawd/resolve/npm/npmtest"
	"clawd/resolve/web/webtest"
	"clawd/schema/testkit"
)

func toolWithLib(t *testing.T) *npmtest.Registry {
	registry := npmtest.New(t)
	registry.Add("lib", "1.0.0", "")
	registry.Add("@acme/tool", "1.0.0", toolBin+`, "optionalDependencies": {"lib": "*"}`)
	return registry
}

// The dependency is optional, as npm on its own would go on without it.
func TestRegistryFaults(t *testing.T) {
	t.Parallel()
	registry := toolWithLib(t)
	u := newNPMUser(t, registry)
	u.Config(t, toolConfig)
	for _, c := range []struct {
		path   string
		hook   gittest.Hook
		cause  string
		silent bool
	}{
		{"/tool", gittest.Status(401), "npm login", false},
		{"/tool", gittest.Status(429, "Retry-After", "1"), "429", true},
		{"/tool", gittest.Hang, "timeout", true},
		{"/tool", gittest.Redirect(""), "redirect", false},
		{"/tool", gittest.Truncate, "JSON", false},
		{"/tool-1.0.0.tgz", gittest.Truncate, "checksum", false},
		{"/lib", gittest.Status(503), "503", false},
		{"/lib-1.0.0.tgz", gittest.Reset, "try again", false},
		{"/lib-1.0.0.tgz", gittest.Stall, "try again", true},
	} {
		registry.SetHook(webtest.Only(c.path, c.hook))
		u.impatient(c.silent, "500ms", func() { u.refused([]string{c.cause}, "apply") })
	}
	registry.Close()
	u.refused([]string{"ECONNREFUSED"}, "apply")
}

func TestRegistryFaultsThatPass(t *testing.T) {
	t.Parallel()
	registry := toolWithLib(t)
	u := newNPMUser(t, registry)
	u.Config(t, toolConfig)
	// More refusals than npm's own retries get past.
	limited := gittest.Status(429, "Retry-After", "2")
	listing := webtest.Only("/tool", inTurn(limited, limited, limited, limited, gittest.Status(502)))
	tarball := webtest.Only("/lib-1.0.0.tgz", inTurn(gittest.Reset))
	registry.SetHook(func(w http.ResponseWriter, r *http.Request, files http.Handler) {
		listing(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { tarball(w, r, files) }))
	})
	u.impatient(true, "2s", func() { u.clawd("apply") })
	u.prints("@acme/tool@1.0.0(lib@1.0.0)", "tool")
}

func TestRegistryTokenStaysWithTheRegistry(t *testing.T) {
	t.Parallel()
	const token = "hunter2"
	registry, cdn := toolWithLib(t), webtest.New(t)
	registry.Add("@acme/tool", "1.1.0", toolBin+`, "dependencies": {"lib": "*"}, "scripts": {"install": "env > seen"}`)
	cdn.SetHook(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { registry.Files(w, r) })
	registry.SetHook(func(w http.ResponseWriter, r *http.Request, files http.Handler) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		webtest.Only(".tgz", gittest.Redirect(cdn.AsOtherHost()))(w, r, files)
	})
	u := newNPMUser(t, registry)
	u.Config(t, "plugin \"tool\" {\n source = \"npm:@acme/tool\"\n allow_scripts = true\n}")
	u.Write(t, map[string]string{".npmrc": strings.TrimPrefix(registry.URL, "http:") + "/:_authToken=${ACME_TOKEN}\n"})
	u.Env = append(u.Env, "ACME_TOKEN=wrong-"+token)
	u.omits(u.refused([]string{"401", "token"}, "apply", "--verbose"), token)
	u.Env = append(u.Env, "ACME_TOKEN="+token)
	u.omits(u.clawd("apply", "--verbose"), token)
	u.prints("@acme/tool@1.1.0(lib@1.0.0)", "tool")

	if len(cdn.Requests()) == 0 {
		t.Error("no redirect was followed")
	}
	for _, r := range cdn.Requests() {
		u.omits(r.Header.Get("Authorization"), token)
	}
	sawScript := false
	testkit.Must(t, fs.WalkDir(os.DirFS(u.Home), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			sawScript = sawScript || entry.Name() == "seen"
			if strings.Contains(testkit.Read(t, u.Home, name), token) {
				t.Errorf("%s holds the token", name)
			}
		}
		return err
	}))
	if !sawScript {
		t.Error("the install script did not run")
	}
}
