package hosts

import (
	"path/filepath"

	"clawd/activate/hosts/adapter"
	"clawd/schema"
)

const (
	kindClusterSpace   = "clusterspace"
	clusterSpaceConfig = "clusterspace-config.json"
)

// clusterSpace gets one generated tool file, which loads the live generation.
// Links would not do: Node remembers the first target of each.
type clusterSpace struct{ base }

func locateClusterSpace(env Env, stateDir string) (string, []string) {
	if stateDir == "" {
		stateDir = clusterSpaceUserData(env)
	}
	return stateDir, []string{filepath.Join(stateDir, clusterSpaceConfig)}
}

// clusterSpaceUserData returns Electron's userData folder, which is named after
// the product in a packaged app and after the package in a checkout.
func clusterSpaceUserData(env Env) string {
	parent := env.pathSetting("XDG_CONFIG_HOME", filepath.Join(env.Home, ".config"))
	if env.System.OS() == "darwin" {
		parent = filepath.Join(env.Home, "Library", "Application Support")
	}
	product, pkg := filepath.Join(parent, "ClusterSpace"), filepath.Join(parent, "clusterspace")
	for _, inside := range []string{clusterSpaceConfig, "."} {
		for _, dir := range []string{product, pkg} {
			if exists(filepath.Join(dir, inside)) {
				return dir
			}
		}
	}
	return product
}

func openClusterSpace(b base) Host {
	if b.block.SkillsDir != "" {
		b.err = schema.Errorf("ClusterSpace has no skills folder").At(b.block.Pos).
			Fixf("Remove skills_dir. The model reads the skills through a tool, and state_dir names the app's data folder.")
	}
	return &clusterSpace{b}
}

func (h *clusterSpace) Layout([]schema.Installed) (Layout, error) {
	layout, err := h.base.Layout(nil)
	switch {
	case err != nil:
	case h.project != "":
		layout.note("", "ClusterSpace has no tools folder for a project, so it does not see these plugins. List them in your own config instead.")
	default:
		layout.Copies = map[string][]byte{filepath.Join(h.state, "clusterspace-data/config/tools/clawd.js"): adapter.Generate(h.Current)}
	}
	return layout, err
}
