package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// RecipeID is 32 hex digits: the hash of a recipe, and so of all that it mentions.
type RecipeID string

// Recipe says how to make one package. Exactly one of the builder fields is set.
// It depends on every Path that appears in any of its strings.
type Recipe struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`

	System   *SystemPackage `json:"system,omitempty"`
	Download *Download      `json:"download,omitempty"`
	Checkout *Checkout      `json:"checkout,omitempty"`
	Text     *TextFile      `json:"text,omitempty"`
	Nix      *NixBuild      `json:"nix,omitempty"`
	Phases   *Phases        `json:"phases,omitempty"`
}

// SystemPackage is a nixpkgs package that the machine must supply. Its output
// has a bin folder with the commands that stand for it.
type SystemPackage struct {
	Attr string `json:"attr"` // such as "jq" or "python3Packages.edge-tts"
}

// Download is a checksummed file. Its output is that file, or the tree in it.
type Download struct {
	URLs      []string `json:"urls"`
	Hash      string   `json:"hash"`                // SRI, of the file; with HashTree, of the tree's NAR
	Unpack    bool     `json:"unpack,omitempty"`    // the output is the archive's tree
	StripRoot bool     `json:"stripRoot,omitempty"` // with Unpack: drop a single top folder
	HashTree  bool     `json:"hashTree,omitempty"`  // as fetchzip
	Exec      bool     `json:"exec,omitempty"`      // the file is executable
}

// Checkout is a git tree at a commit or tag, as fetchFromGitHub gives it.
type Checkout struct {
	URL  string `json:"url"`
	Rev  string `json:"rev"`            // a commit, or a tag that Hash holds still
	Hash string `json:"hash,omitempty"` // SRI NAR hash
}

// TextFile is one file with known content, as writeTextFile gives it.
type TextFile struct {
	Path string `json:"path,omitempty"` // inside the output; "" makes the output the file itself
	Text string `json:"text"`
	Exec bool   `json:"exec,omitempty"`
}

// NixBuild is a package that the installed Nix builds.
type NixBuild struct {
	Flake Path   `json:"flake"` // the folder with flake.nix
	Attr  string `json:"attr"`  // a Nix expression over `flake` that yields the package
	// Rev is what the flake sees as self.rev.
	Rev string `json:"rev,omitempty"`
	// Copy, if set, is where the output has a real copy of what Attr yields, in place of links to its commands.
	Copy string `json:"copy,omitempty"`
}

// Phases is a derivation as nixpkgs' stdenv runs it: unpack, patch, configure,
// build, install and fixup, each with its hooks. Go, Cargo and NPM supply the
// default build and install phases; Join fills the output before buildCommand.
type Phases struct {
	Src Path `json:"src,omitempty"`
	// Keep, if not nil, lists the only files and folders of Src that the build sees.
	Keep []string `json:"keep,omitempty"`
	// Env has the derivation's attributes as Nix turns them into variables: the
	// scripts (installPhase, postInstall, buildCommand), the switches (dontUnpack)
	// and all others.
	Env        map[string]string `json:"env,omitempty"`
	BuildTools []Path            `json:"buildTools,omitempty"` // nativeBuildInputs
	Libraries  []Path            `json:"libraries,omitempty"`  // buildInputs

	Go    *GoBuild    `json:"go,omitempty"`
	Cargo *CargoBuild `json:"cargo,omitempty"`
	NPM   *NPMBuild   `json:"npm,omitempty"`
	PNPM  *PNPMBuild  `json:"pnpm,omitempty"` // goes with any of these
	Join  []Path      `json:"join,omitempty"` // symlinkJoin's paths
}

// GoBuild holds buildGoModule's options. CGO_ENABLED is in the phases' Env.
type GoBuild struct {
	ModRoot  string   `json:"modRoot,omitempty"`
	Packages []string `json:"packages,omitempty"` // subPackages; none means every main package
	Exclude  []string `json:"exclude,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	LDFlags  []string `json:"ldflags,omitempty"`
}

// CargoBuild holds buildRustPackage's options.
type CargoBuild struct {
	Root              string   `json:"root,omitempty"`   // cargoRoot
	Subdir            string   `json:"subdir,omitempty"` // buildAndTestSubdir
	Flags             []string `json:"flags,omitempty"`
	Features          []string `json:"features,omitempty"`
	NoDefaultFeatures bool     `json:"noDefaultFeatures,omitempty"`
}

// NPMBuild installs a Node package and its dependencies. The output has the
// package in lib/node_modules/<Recipe.Name> and its commands in bin.
type NPMBuild struct {
	// Deps names the dependency tree in the plugin's Pin.Deps. It is empty where
	// Src has a package-lock.json of its own.
	Deps   string `json:"deps,omitempty"`
	Script string `json:"script,omitempty"` // the package.json script that builds it, if any
	// DepsOnly makes the output a folder with node_modules alone, for a skill.
	DepsOnly bool `json:"depsOnly,omitempty"`
}

// PNPMBuild has the dependencies in the source's pnpm-lock.yaml fetched before the configure phase.
type PNPMBuild struct {
	Hook    bool `json:"hook,omitempty"`    // pnpmConfigHook installs them
	Archive bool `json:"archive,omitempty"` // the scripts expect the store as pnpm-store.tar.zst
}

// PNPMDeps stands for the folder with the fetched pnpm store, in the Env of a PNPMBuild.
const PNPMDeps = "/clawd/pnpm-deps"

// Recipes holds the recipes of one contract.
type Recipes map[RecipeID]Recipe

// Add records a recipe and returns the root of its output.
func (rs Recipes) Add(r Recipe) Path {
	data, _ := json.Marshal(r) //nolint:errchkjson // strings, lists and maps of strings always encode
	sum := sha256.Sum256(data)
	id := RecipeID(hex.EncodeToString(sum[:16]))
	rs[id] = r
	return OutPath(id)
}
