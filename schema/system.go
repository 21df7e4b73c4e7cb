package schema

import (
	"runtime"
	"slices"
	"strings"
)

// System is a platform in Nix's spelling, such as "x86_64-linux".
type System string

// Systems lists the platforms that clawd runs on.
func Systems() []System {
	return []System{"aarch64-darwin", "aarch64-linux", "x86_64-darwin", "x86_64-linux"}
}

// ThisSystem returns the platform of the running process.
func ThisSystem() System { return fromGo(runtime.GOOS, runtime.GOARCH) }

func fromGo(goos, goarch string) System {
	return System(strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(goarch) + "-" + goos)
}

// ParseSystem reads a platform as Nix ("aarch64-darwin") or Go ("darwin/arm64") spells it.
func ParseSystem(text string) (System, error) {
	system := System(strings.ToLower(strings.TrimSpace(text)))
	if goos, goarch, ok := strings.Cut(string(system), "/"); ok {
		system = fromGo(goos, goarch)
	}
	if !slices.Contains(Systems(), system) {
		return "", Errorf("unknown system %q", text).Fixf("Use one of: %s.", JoinSystems(Systems()))
	}
	return system, nil
}

// JoinSystems lists platforms for a message.
func JoinSystems(systems []System) string {
	names := make([]string, len(systems))
	for i, s := range systems {
		names[i] = string(s)
	}
	return strings.Join(names, ", ")
}

// OS returns "linux" or "darwin".
func (s System) OS() string {
	_, os, _ := strings.Cut(string(s), "-")
	return os
}

// Arch returns "amd64" or "arm64".
func (s System) Arch() string {
	if strings.HasPrefix(string(s), "x86_64") {
		return "amd64"
	}
	return "arm64"
}

// Unavailable is the error for a plugin that supports some systems, but not this one.
func Unavailable(system System, supported []System) *Error {
	return Errorf("not available for %s, only for %s", system, JoinSystems(supported)).
		Fixf(`Leave it out on this machine, with a condition such as enable = os == %q && arch == %q.`, supported[0].OS(), supported[0].Arch())
}
