package npm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"clawd/schema"
)

const (
	pnpmLockName = "pnpm-lock.yaml"
	pnpmRelock   = "The plugin's author must run `pnpm install` with pnpm 9 or later and commit the lockfile."
)

// pnpmLock has the only fields of a lockfile that are read or reach pnpm.
type pnpmLock struct {
	Version   string                  `yaml:"lockfileVersion"`
	Importers any                     `yaml:"importers"`
	Packages  map[string]pnpmPackage  `yaml:"packages"`  // by name@version
	Snapshots map[string]pnpmSnapshot `yaml:"snapshots"` // by that, and its peers in brackets
}

type pnpmDep struct{ Specifier, Version string }

type pnpmPackage struct {
	Resolution struct {
		Integrity string `yaml:"integrity"`
	} `yaml:"resolution"`
	OS   any `yaml:"os,omitempty"`
	CPU  any `yaml:"cpu,omitempty"`
	Libc any `yaml:"libc,omitempty"`
}

type pnpmSnapshot struct {
	Optional bool `yaml:"optional,omitempty"`
}

// PNPMProject fills the empty folder scratch with a project in which a frozen install
// gets the packages that dir's lockfile pins. It holds their names, versions,
// integrities and platforms alone: no address, hook, patch or setting of the plugin's.
func PNPMProject(dir, scratch string) error {
	lock, err := readPNPMLock(dir)
	if err != nil {
		return err
	}
	required := map[string]bool{}
	for key, snapshot := range lock.Snapshots {
		id, _, _ := strings.Cut(key, "(")
		required[id] = required[id] || !snapshot.Optional
	}
	root := map[string]map[string]pnpmDep{"dependencies": {}, "optionalDependencies": {}}
	manifest := map[string]map[string]string{"dependencies": {}, "optionalDependencies": {}}
	flat := pnpmLock{Version: "9.0", Importers: map[string]any{".": root}, Packages: map[string]pnpmPackage{}, Snapshots: map[string]pnpmSnapshot{}}
	var problems []error
	for i, id := range slices.Sorted(maps.Keys(lock.Packages)) {
		name, version, _ := strings.Cut(strings.TrimPrefix(id, "@"), "@")
		if strings.HasPrefix(id, "@") {
			name = "@" + name
		}
		if strings.HasPrefix(version, "file:") {
			continue // in the source, from where the sandboxed install takes it
		}
		if !validName(name) || !isVersion(version) {
			problems = append(problems, unpinnable(name, version))
		} else if err := checkIntegrity(name, version, lock.Packages[id].Resolution.Integrity, pnpmRelock); err != nil {
			problems = append(problems, err)
		}
		kind := "optionalDependencies"
		if required[id] {
			kind = "dependencies"
		}
		alias := fmt.Sprint("clawd-", i)
		manifest[kind][alias], root[kind][alias] = "npm:"+id, pnpmDep{"npm:" + id, id}
		flat.Packages[id], flat.Snapshots[id] = lock.Packages[id], pnpmSnapshot{!required[id]}
	}
	data, err := yaml.Marshal(flat)
	if err := errors.Join(append(problems, err)...); err != nil {
		return err
	}
	return errors.Join(writeJSON(filepath.Join(scratch, "package.json"), manifest),
		// Or pnpm looks for a workspace, and its settings, in the folders above.
		writeJSON(filepath.Join(scratch, "pnpm-workspace.yaml"), map[string][]string{"packages": {"."}}),
		os.WriteFile(filepath.Join(scratch, pnpmLockName), data, 0o644))
}

// readPNPMLock returns the file's last document. One before it pins pnpm itself and its plugins.
func readPNPMLock(dir string) (last pnpmLock, err error) {
	data, err := readText(dir, pnpmLockName)
	if err != nil {
		return last, err
	}
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc pnpmLock
		if err := documents.Decode(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return last, schema.Errorf("%s is not valid: %w", pnpmLockName, err).Fixf(pnpmRelock)
		}
		last = doc
	}
	if !strings.HasPrefix(last.Version, "9.") {
		return last, schema.Errorf("%s has the format %q, and clawd reads 9.0", pnpmLockName, last.Version).Fixf(pnpmRelock)
	}
	return last, nil
}
