package cmd

import (
	"fmt"
	"os"
	"runtime/debug"
)

// release is set by the release build.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// program tells this build of clawd from any other, so that none trusts what another worked out.
func program() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprint("process ", os.Getpid())
	}
	return fmt.Sprint(release, " ", info.Size(), " ", info.ModTime().UnixNano())
}
