package schema

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

func (p *manifestParser) checkValues(m *Manifest) {
	if m.Name = strings.TrimSpace(m.Name); m.Name != "" {
		p.fail(CheckName("plugin", m.Name), "name")
	}
	p.cleanPaths(m.Skills, "skills")
	p.cleanPaths(m.Tools, "tools")
	folded := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(m.Bin)) {
		p.fail(CheckName("command", name), "bin", name)
		if folded[strings.ToLower(name)] {
			p.fail(Errorf("two commands named %q differ only in letter case", name).Fixf("Rename one of them."), "bin", name)
		}
		folded[strings.ToLower(name)] = true
		m.Bin[name] = p.cleanPath(m.Bin[name], "bin", name)
	}
	m.Needs.Clean(func(err error, path ...string) { p.fail(err, append([]string{"needs"}, path...)...) })
	if m.Build != nil {
		p.checkBuild(m.Build)
		if len(m.Bin) == 0 {
			p.fail(Errorf(`%s has a "build" and no command`, p.pos.File).Fixf(`Name what it builds: "bin": { "name": "bin/name" }`), "build")
		}
	}
}

func (p *manifestParser) checkCommands(names []string, path ...string) {
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		p.fail(CheckName("command", names[i]), append(path, strconv.Itoa(i))...)
	}
}

func (p *manifestParser) cleanPath(written string, path ...string) string {
	clean, ok := LocalPath(strings.TrimSpace(written))
	if !ok {
		p.fail(Errorf("%q is not a path inside the plugin", written).Fixf("Give a path relative to %s, with no .. in it.", ManifestName), path...)
	}
	return clean
}

func (p *manifestParser) cleanPaths(paths []string, path ...string) {
	for i := range paths {
		paths[i] = p.cleanPath(paths[i], append(path, strconv.Itoa(i))...)
	}
}

func (p *manifestParser) checkBuild(b *Build) {
	builders := 0
	cleanDir := func(dir *string, builder string) {
		builders++
		*dir = p.cleanPath(cmp.Or(*dir, "."), "build", builder, "dir")
	}
	if b.Go != nil {
		cleanDir(&b.Go.Dir, "go")
		p.cleanPaths(b.Go.Packages, "build", "go", "packages")
	}
	if b.Cargo != nil {
		cleanDir(&b.Cargo.Dir, "cargo")
	}
	if b.NPM != nil {
		cleanDir(&b.NPM.Dir, "npm")
		if strings.HasPrefix(b.NPM.Script, "-") {
			p.fail(Errorf("%q is not the name of a script", b.NPM.Script).Fixf("Name one of package.json's scripts."), "build", "npm", "script")
		}
	}
	if len(b.Download) > 0 {
		builders++
		b.Download = p.checkAssets(b.Download)
	}
	if len(b.Script) > 0 {
		builders++
	}
	if builders != 1 {
		p.fail(Errorf(`"build" in %s has %d builders`, p.pos.File, builders).Fixf("Give exactly one of: go, cargo, npm, download, script."), "build")
	}
	p.checkCommands(b.Tools, "build", "tools")
	for _, name := range slices.Sorted(maps.Keys(b.Env)) {
		p.fail(CheckEnvName(name), "build", "env", name)
	}
}

func (p *manifestParser) checkAssets(written map[string]Asset) map[string]Asset {
	assets := map[string]Asset{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		asset, system := written[key], System(AnySystem)
		at := []string{"build", "download", key}
		if key != AnySystem {
			var err error
			system, err = ParseSystem(key)
			p.fail(err, at...)
		}
		if _, twice := assets[string(system)]; twice && system != "" {
			p.fail(Errorf("there are two downloads for %s", system).Fixf("Keep one of them."), at...)
		}
		if u, err := url.Parse(asset.URL); err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
			p.fail(Errorf("the download for %s has no valid url", key).Fixf("Give an https address with no password in it."), append(at, "url")...)
		}
		if sum, err := hex.DecodeString(strings.TrimPrefix(asset.Hash, "sha256:")); err == nil && len(sum) == 32 {
			asset.Hash = "sha256-" + base64.StdEncoding.EncodeToString(sum)
		}
		if !isSRI(asset.Hash, "sha256", "sha512") {
			p.fail(Errorf("the download for %s has no valid hash", key).Fixf("Give the 64 digits that sha256sum prints for the file."), append(at, "hash")...)
		}
		asset.Dir = p.cleanPath(cmp.Or(asset.Dir, "."), append(at, "dir")...)
		assets[string(system)] = asset
	}
	return assets
}
