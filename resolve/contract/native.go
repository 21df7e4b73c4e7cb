package contract

import (
	"slices"

	"clawd/schema"
)

func (r *reader) hasNativeManifest() bool {
	return r.present(join(r.dir, "openclaw.plugin.json")) || r.present(join(r.dir, "clawdbot.plugin.json"))
}

// readNative finds the manifests with which a host loads the plugin as JavaScript.
func (r *reader) readNative(pkg packageJSON) error {
	ids := map[string]string{}
	for _, host := range []string{"clawdbot", "openclaw"} {
		file := join(r.dir, host+".plugin.json")
		if !r.present(file) {
			continue
		}
		var manifest struct {
			ID string `json:"id"`
		}
		if err := r.decode(file, &manifest); err != nil {
			return err
		}
		if _, ok := schema.LocalPath(manifest.ID); !ok {
			return schema.Errorf(`%s has no valid "id"`, file).At(schema.Pos{File: file}).Fixf("Give the plugin an id: its host refuses it without one.")
		}
		ids[host] = manifest.ID
	}
	if len(ids) == 0 {
		if len(entryPoints(pkg)) > 0 {
			r.note("left out the host extension: it has no clawdbot.plugin.json or openclaw.plugin.json")
		}
		return nil
	}
	script, err := r.nativeScript(pkg)
	if err != nil {
		return placed(err, func() schema.Pos { return schema.Pos{File: join(r.dir, "package.json")} })
	}
	r.c.Native = &schema.Native{Dir: r.c.Root, IDs: ids}
	if script != "" || r.lacksModules(r.dir, pkg) {
		r.c.Native.Dir = r.install(r.dir, pkg, script, &schema.Build{})
	}
	return r.hole(r.dir)
}

func entryPoints(pkg packageJSON) []string {
	return slices.Concat(asStrings(asObject(pkg.Clawdbot)["extensions"]), asStrings(asObject(pkg.Openclaw)["extensions"]))
}

// nativeScript returns the script to run if an entry point has yet to be built.
func (r *reader) nativeScript(pkg packageJSON) (script string, err error) {
	for _, written := range entryPoints(pkg) {
		rel, ok := schema.LocalPath(written)
		if !ok {
			return "", schema.Errorf("the extension's entry point %q is outside its package", written).Fixf(`Correct "extensions".`)
		}
		if _, _, err := r.find(join(r.dir, rel)); err != nil {
			// A tarball may name its sources and ship only what they compile to, which the host finds.
			if script = r.buildScript(pkg); script == "" && !r.opt.Published || r.present(join(r.dir, rel)) {
				return "", err
			}
		}
	}
	return script, nil
}
