package flake

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"clawd/resolve/nix"
	"clawd/schema"
)

// derive turns a builder's attributes into a recipe, and returns its output.
func (r *reader) derive(kind, system string, attrs nix.Value) (nix.Value, error) {
	f := r.fields(attrs, "a builder's argument")
	f.refuseUnsound()
	if kind == "plain" {
		kind = f.kindByDependencies()
	}

	phases := &schema.Phases{Env: map[string]string{}}
	recipe := schema.Recipe{Name: cmp.Or(f.text("pname"), f.text("name")), Version: f.text("version"), Phases: phases}
	if recipe.Name == "" {
		f.fail(schema.Errorf("a package needs a name or a pname").At(f.anyPos()).Fixf("Give it one."))
	}
	f.source(phases)
	phases.BuildTools = f.paths("nativeBuildInputs", "propagatedNativeBuildInputs", "depsBuildBuild")
	phases.Libraries = f.paths("buildInputs", "propagatedBuildInputs")

	var own []string // the attributes that have a field in the recipe
	switch kind {
	case "go":
		own = []string{"go", "modRoot", "subPackages", "excludedPackages", "tags", "ldflags"}
		phases.Go = &schema.GoBuild{
			ModRoot: f.text("modRoot"), Packages: f.words("subPackages"), Exclude: f.words("excludedPackages"),
			Tags: f.words("tags"), LDFlags: f.texts("ldflags"),
		}
	case "cargo":
		own = []string{"cargoRoot", "buildAndTestSubdir", "cargoBuildFlags", "buildFeatures", "buildNoDefaultFeatures", "root"}
		phases.Cargo = &schema.CargoBuild{
			Root: f.text("cargoRoot"), Subdir: f.text("buildAndTestSubdir"), Flags: f.words("cargoBuildFlags"),
			Features: f.words("buildFeatures"), NoDefaultFeatures: f.flag("buildNoDefaultFeatures"),
		}
	case "npm":
		own = []string{"nodejs", "npmBuildScript", "npmDeps", "npmConfigHook"}
		phases.NPM = &schema.NPMBuild{}
		if !f.flag("dontNpmBuild") && !f.flag("dontBuild") && !f.flag("buildPhase") {
			phases.NPM.Script = cmp.Or(f.text("npmBuildScript"), "build")
		}
		phases.BuildTools = append(phases.BuildTools, f.paths("nodejs")...)
		recipe.Name = cmp.Or(r.npmName(phases.Src), recipe.Name)
	case "join":
		own = []string{"paths"}
		phases.Join = f.paths("paths")
	}
	f.variables(phases.Env, own)
	phases.PNPM = f.pnpm(phases)
	if kind == "cargo" && f.flag("cargoPatches") {
		phases.Env["patches"] = strings.TrimSpace(f.text("cargoPatches") + " " + phases.Env["patches"])
	}
	if f.err != nil {
		return nil, f.err
	}
	out := r.recipes.Add(recipe)
	r.foreign[out] = system != string(r.System)
	return string(out), nil
}

// kindByDependencies finds the builder for a plain derivation that has a setup hook install its
// dependencies. That builder's default phases are not the derivation's, so it must have its own.
func (f *fields) kindByDependencies() string {
	for _, deps := range [][2]string{{"npmDeps", "npm"}, {"cargoDeps", "cargo"}} {
		if _, ok := f.set.Get(deps[0]); !ok {
			continue
		}
		if !f.flag("installPhase") || !f.flag("buildPhase") && !f.flag("dontBuild") {
			f.fail(unmodelled(deps[0] + " in a derivation that leaves its phases to hooks").At(f.pos(deps[0])))
		}
		return deps[1]
	}
	return "plain"
}

// refuseUnsound stops at an attribute that changes the result in a way that a recipe cannot express.
func (f *fields) refuseUnsound() {
	for _, name := range []string{"yarnOfflineCache", "offlineCache"} {
		if _, ok := f.set.Get(name); ok {
			f.fail(unmodelled(name).At(f.pos(name)))
		}
	}
	for _, name := range []string{"npmWorkspace", "builder", "buildFlagsArray"} {
		if f.get(name) != nil {
			f.fail(unmodelled("the attribute " + name).At(f.pos(name)))
		}
	}
	if f.flag("outputHash") {
		f.fail(unmodelled("a build step that downloads (outputHash)").At(f.pos("outputHash")).
			Detailf("The hash holds only for the exact tools that nixpkgs has, so clawd could not check the result."))
	}
}

func (f *fields) source(phases *schema.Phases) {
	v := f.get("src")
	if v == nil {
		return
	}
	src := f.files.locate(f.path("src", v))
	if f.err == nil && f.files.mounted(src.root) {
		if _, _, err := f.files.real(string(src.root)); err != nil || src.hidden {
			f.failAt("src", f.fileError(string(src.root), cmp.Or(err, fs.ErrNotExist)))
		}
	}
	phases.Src, phases.Keep = src.root, src.keep
}

// variables fills in the attributes that a build's scripts can see.
func (f *fields) variables(env map[string]string, own []string) {
	for _, name := range f.set.Names() {
		if !slices.Contains(own, name) && isVariable(name) && f.get(name) != nil {
			env[name] = f.text(name)
		}
	}
	f.child("env", func(vars *fields) {
		for _, name := range vars.set.Names() {
			if vars.get(name) != nil {
				env[name] = vars.text(name)
			}
		}
	})
	for _, output := range f.words("outputs") {
		if output != "out" {
			env[output] = schema.SelfOut
		}
	}
}

// isVariable is false for what has a field of its own, and for what matters
// only to Nix. The latter is never evaluated, so it cannot fail or become a need.
func isVariable(name string) bool {
	switch name {
	case "src", "env", "outputs", "cargoPatches", "depsBuildBuild",
		"nativeBuildInputs", "propagatedNativeBuildInputs", "buildInputs",

		"meta", "passthru", "pos", "shellHook", "desktopItems", "strictDeps", "preferLocalBuild", "allowSubstitutes", "impureEnvVars",
		"allowedReferences", "allowedRequisites", "disallowedReferences", "disallowedRequisites", "allowGoReference",
		"vendorHash", "vendorSha256", "proxyVendor", "deleteVendor", "overrideModAttrs", "goSum", "modules", "pwd",
		"cargoHash", "cargoSha256", "cargoLock", "cargoDeps", "cargoArtifacts", "cargoVendorDir", "useFetchCargoVendor",
		"npmDepsHash", "npmDepsFetcherVersion", "makeCacheWritable", "forceGitDeps", "forceEmptyCache",

		"doCheck", "preCheck", "checkPhase", "postCheck", "checkInputs", "nativeCheckInputs", "checkFlags", "checkTarget",
		"checkType", "checkFeatures", "cargoTestFlags", "cargoTestExtraArgs", "useNextest",
		"doInstallCheck", "preInstallCheck", "installCheckPhase", "postInstallCheck", "installCheckInputs",
		"nativeInstallCheckInputs", "versionCheckProgram", "versionCheckProgramArg":
		return false
	}
	return !strings.HasPrefix(name, "__")
}

// anyPos returns the place of one of the set's attributes.
func (f *fields) anyPos() schema.Pos {
	for _, name := range f.set.Names() {
		if pos := f.set.PosOf(name); pos.File != "" && !inModel(pos.File) {
			return pos
		}
	}
	return f.eval.Pos()
}

// npmName returns the name in package.json, which scripts expect under lib/node_modules, if it can be read yet.
func (r *reader) npmName(src schema.Path) string {
	var manifest struct{ Name string }
	data, err := r.files.ReadFile(string(src.Join("package.json")))
	if err != nil || json.Unmarshal(schema.Text(data), &manifest) != nil || !filepath.IsLocal(manifest.Name) {
		return ""
	}
	return manifest.Name
}
