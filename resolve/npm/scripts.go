package npm

import (
	"cmp"
	"strings"

	"clawd/schema"
)

// Scripted names the packages with an install script, among the one in dir and
// what it needs to run on system. pins is as for Install, which reports what cannot be read.
func Scripted(dir string, pins schema.NPMTree, system schema.System) (names []string) {
	p, err := readProject(dir, false)
	if err != nil {
		return nil
	}
	var own struct {
		Name    string
		Scripts struct{ Preinstall, Install, Postinstall string }
	}
	_ = readJSON(dir, "package.json", &own) // a field of another type holds no script
	if s := own.Scripts; s.Preinstall+s.Install+s.Postinstall != "" {
		names = append(names, cmp.Or(own.Name, "the package itself"))
	}
	all, _ := loadPins(dir, pins)
	cpu := npmCPU(system.Arch())
	chosen, _ := all.forPlatform(platform{os: system.OS(), cpu: func() string { return cpu }, libc: libc}, p.roots(all), false)
	for key, pkg := range chosen {
		if pkg.HasInstallScript && installed(key) {
			names = append(names, key[strings.LastIndex(key, modules+"/")+len(modules+"/"):])
		}
	}
	return names
}
