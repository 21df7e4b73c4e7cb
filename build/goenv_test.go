package build

import (
	"testing"

	"clawd/schema"
)

func TestOnlyARecipeThatRunsNothingSharesGoCache(t *testing.T) {
	shares := func(env map[string]string, ldflags ...string) bool {
		phases := &schema.Phases{Env: env, Go: &schema.GoBuild{LDFlags: ldflags}}
		return new(plan).plainGo(&node{Recipe: schema.Recipe{Phases: phases}, env: usedEnv(env)})
	}
	if !shares(map[string]string{"CGO_ENABLED": "1", "GOFLAGS": "-mod=vendor", "postInstall": "x", "preCheck": "x"}, "-s -w", "-X 'main.v=1 2'") {
		t.Error("an ordinary recipe does not share the cache")
	}
	for name, value := range map[string]string{"preBuild": "x", "postPatch": "x", "postUnpack": "x", "buildPhase": "x", "prePhases": "x",
		"CC": "./cc", "CGO_CFLAGS": "-fplugin=x", "GOFLAGS": "-toolexec=./x", "GOCACHEPROG": "./x", "PKG_CONFIG": "./x", "GOROOT": "."} {
		if shares(map[string]string{name: value}) {
			t.Errorf("%s=%s shares the cache", name, value)
		}
	}
	for _, flags := range []string{"-extld=./x", "--extld ./x", "'-extld' ./x", "-X a=b -extldflags=-B.", "@flags"} {
		if shares(nil, flags) {
			t.Errorf("the ldflags %s share the cache", flags)
		}
	}
}
