package nixcli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

// target is a path in Nix's store, and what Nix must build or keep for it to exist.
type target struct {
	Path, StoreDir string
	Context        map[string]struct{ Outputs []string }
}

// Build has the installed Nix build b, and fills the store entry at outDir: with
// a link in bin for each command, or with a copy at b.Copy. The entry also holds
// indirect gc roots, so Nix keeps the output for exactly as long as the entry exists.
func Build(ctx context.Context, st *store.Store, b schema.NixBuild, outDir string, offline bool, log io.Writer) error {
	if log == nil {
		log = io.Discard
	}
	r, err := newRunner(st, b.Flake, b.Rev, offline, log)
	if err != nil {
		return err
	}
	var t target
	expr := `let path = "${` + b.Attr + `}"; in { inherit path; inherit (builtins) storeDir; context = builtins.getContext path; }`
	if err := r.eval(ctx, &t, expr, schema.ThisSystem()); err != nil {
		return err
	}
	rel, inStore := strings.CutPrefix(t.Path, t.StoreDir+"/")
	if !inStore || len(t.Context) == 0 {
		return schema.Errorf("the contract has %q, which is not a package", t.Path).At(r.file).
			Fixf("List derivations in packages, such as self.packages.${system}.default.")
	}
	if err := r.realise(ctx, t, filepath.Join(outDir, ".nix")); err != nil {
		return err
	}
	if b.Copy == "" {
		return linkCommands(filepath.Join(t.Path, "bin"), filepath.Join(outDir, "bin"))
	}
	leftOut, err := tree.NewScratchWriter(outDir).Copy(b.Copy, t.StoreDir, rel, tree.CopyOptions{Follow: true})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, tree.ErrOutside) {
		return schema.Errorf("the contract names %s, which the build did not make", t.Path).At(r.file).
			Fixf("Install the folder into the package, or correct its path.")
	}
	for _, link := range leftOut {
		fmt.Fprintf(log, "left out %s: the link does not lead to a file in Nix's store\n", link)
	}
	return err
}

// realise builds the target and roots it in one step, which leaves Nix's collector no gap.
func (r *runner) realise(ctx context.Context, t target, roots string) error {
	if err := os.MkdirAll(roots, 0o755); err != nil {
		return err
	}
	args := []string{"--realise", "--add-root", filepath.Join(roots, "root"), "--indirect"}
	if r.offline {
		args = append(args, "--option", "substitute", "false")
	}
	for _, path := range slices.Sorted(maps.Keys(t.Context)) {
		if outputs := t.Context[path].Outputs; len(outputs) > 0 {
			path += "!" + strings.Join(outputs, ",")
		}
		args = append(args, path)
	}
	_, err := r.run(ctx, "Nix could not build the package", "nix-store", args...)
	return err
}

// linkCommands leaves out the hidden programs that wrappers call.
func linkCommands(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Mkdir(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if err := os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
