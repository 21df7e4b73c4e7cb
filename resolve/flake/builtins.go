package flake

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"clawd/resolve/nix"
	"clawd/schema"
)

// builtins returns those of Nix's builtins that touch a store or the network,
// and under "clawd" the primitives that the model is written with.
func (r *reader) builtins() map[string]nix.Value {
	return map[string]nix.Value{
		"clawd":        nix.Lazy(r.primitives),
		"placeholder":  nix.Func("placeholder", 1, func([]nix.Value) (nix.Value, error) { return schema.SelfOut, nil }),
		"filterSource": nix.Func("filterSource", 2, func(a []nix.Value) (nix.Value, error) { return r.filterSource(a[0], a[1]) }),
		"path":         nix.Func("path", 1, func(a []nix.Value) (nix.Value, error) { return r.addPath(a[0]) }),
		"toFile": nix.Func("toFile", 2, func(a []nix.Value) (nix.Value, error) {
			return r.textFile(nix.NewAttrs(map[string]nix.Value{"name": a[0], "text": a[1]}))
		}),
		"fetchurl":     nix.Func("fetchurl", 1, func(a []nix.Value) (nix.Value, error) { return r.download(false, r.urlArgs(a[0])) }),
		"fetchTarball": nix.Func("fetchTarball", 1, func(a []nix.Value) (nix.Value, error) { return r.fetchTarball(a[0]) }),
		"fetchGit":     nix.Func("fetchGit", 1, func(a []nix.Value) (nix.Value, error) { return r.fetchTree(r.urlArgs(a[0]), "git", false) }),
		"fetchTree":    nix.Func("fetchTree", 1, func(a []nix.Value) (nix.Value, error) { return r.fetchTree(a[0], "", false) }),
		"getFlake":     nix.Func("getFlake", 1, func(a []nix.Value) (nix.Value, error) { return r.fetchTree(a[0], "", true) }),
	}
}

func (r *reader) primitives() (nix.Value, error) {
	all := map[string]nix.Value{}
	// Each takes some strings, and then some values of any type.
	define := func(name string, texts, values int, fn func(text []string, v []nix.Value) (nix.Value, error)) {
		all[name] = nix.Func(name, texts+values, func(args []nix.Value) (v nix.Value, err error) {
			text := make([]string, texts)
			for i := range text {
				text[i], err = r.eval.ToString(args[i])
				if err := cmp.Or(err, r.spend(len(text[i]))); err != nil {
					return nil, err
				}
			}
			return fn(text, args[texts:])
		})
	}
	define("derive", 2, 1, func(s []string, v []nix.Value) (nix.Value, error) { return r.derive(s[0], s[1], v[0]) })
	define("download", 1, 1, func(s []string, v []nix.Value) (nix.Value, error) { return r.download(s[0] != "", v[0]) })
	define("checkout", 1, 1, func(s []string, v []nix.Value) (nix.Value, error) { return r.checkout(s[0], v[0]) })
	define("text", 0, 1, func(_ []string, v []nix.Value) (nix.Value, error) { return r.textFile(v[0]) })
	define("machine", 1, 0, func(s []string, _ []nix.Value) (nix.Value, error) { return string(r.machine(s[0])), nil })
	define("mainProgram", 1, 0, func(s []string, _ []nix.Value) (nix.Value, error) { return MainProgram(s[0]), nil })
	define("unknown", 1, 0, func(s []string, _ []nix.Value) (nix.Value, error) { return nil, unmodelled(s[0]).At(r.eval.Pos()) })
	define("refuse", 1, 0, func(s []string, _ []nix.Value) (nix.Value, error) {
		return nil, schema.Errorf("%s", s[0]).At(r.eval.Pos())
	})
	define("open", 0, 2, func(_ []string, v []nix.Value) (nix.Value, error) { return r.open(v[0], v[1]) })
	define("defines", 1, 1, func(s []string, v []nix.Value) (nix.Value, error) {
		f := r.fields(v[0], "a scope")
		_, ok := f.set.Own(s[0])
		return ok, f.err
	})
	return nix.NewAttrs(all), nil
}

// open makes a set answer to every other name with what a function gives for it.
// Names that the language or the model asks about stay absent.
func (r *reader) open(set, missing nix.Value) (nix.Value, error) {
	f := r.fields(set, "an open set")
	return f.set.WithFallback(func(name string) (nix.Value, bool) {
		if strings.HasPrefix(name, "__") || slices.Contains([]string{"_type", "outPath", "type", "origSrc", "admits"}, name) {
			return nil, false
		}
		return nix.Lazy(func() (nix.Value, error) { return r.eval.Call(missing, name) }), true
	}), f.err
}

// machine returns the output that stands for a nixpkgs package.
func (r *reader) machine(attr string) schema.Path {
	return r.recipes.Add(schema.Recipe{Name: attr, System: &schema.SystemPackage{Attr: attr}})
}

// MainProgram returns the command that lib.getExe picks from a nixpkgs package.
func MainProgram(attr string) string {
	name := attr[strings.LastIndex(attr, ".")+1:]
	for _, variant := range []string{"Minimal", "Full", "Interactive", "-full", "-headless", "-slim", "_latest"} {
		name = strings.TrimSuffix(name, variant)
	}
	if base, version, ok := strings.Cut(name, "_"); ok && base != "" && strings.Trim(version, "0123456789_") == "" {
		name = base
	}
	if strings.HasPrefix(name, "python3") {
		return "python3"
	}
	switch name {
	case "gnused", "gnugrep", "gnutar", "gnumake", "gnupatch":
		return strings.TrimPrefix(name, "gnu")
	case "yq-go", "sqlite-interactive":
		return MainProgram(name[:strings.Index(name, "-")])
	}
	return cmp.Or(map[string]string{
		"nodejs": "node", "ripgrep": "rg", "protobuf": "protoc", "findutils": "find", "sqlite": "sqlite3", "gawk": "awk",
		"imagemagick": "magick", "openssh": "ssh", "gnupg": "gpg", "awscli2": "aws", "github-cli": "gh", "typescript": "tsc",
		"jdk": "java", "jre": "java", "neovim": "nvim", "libnotify": "notify-send", "_1password-cli": "op", "bitwarden-cli": "bw",
	}[name], name)
}

// addPath is builtins.path.
func (r *reader) addPath(args nix.Value) (nix.Value, error) {
	f := r.fields(args, "the argument of builtins.path")
	source, filter := f.text("path"), f.get("filter")
	if f.err != nil || filter == nil {
		return path.Clean(source), f.err
	}
	return r.filterSource(filter, source)
}

// urlArgs lets a bare address stand for { url = …; }.
func (r *reader) urlArgs(v nix.Value) nix.Value {
	return nix.Lazy(func() (nix.Value, error) {
		v, err := r.eval.Force(v)
		if _, ok := v.(*nix.Attrs); ok || err != nil {
			return v, err
		}
		return nix.NewAttrs(map[string]nix.Value{"url": v}), nil
	})
}

func (r *reader) fetchTarball(v nix.Value) (nix.Value, error) {
	f := r.fields(r.urlArgs(v), "the argument of fetchTarball")
	if (ref{Type: "tarball", URL: f.text("url")}).modelled() == "nixpkgs" {
		return modelRoot + "nixpkgs", nil
	}
	if f.err != nil {
		return nil, f.err
	}
	return r.download(true, f.set)
}

// fetchTree treats a reference in the middle of an expression as an input with no lock.
func (r *reader) fetchTree(v nix.Value, kind string, isFlake bool) (nix.Value, error) {
	f := r.fields(r.urlArgs(v), "a fetcher's argument")
	source := f.ref(kind)
	if f.err != nil {
		return nil, f.err
	}
	from := &node{reader: r, dir: r.dir}
	return from.open(input{name: source.String(), pos: r.eval.Pos(), source: source, isFlake: isFlake})
}
