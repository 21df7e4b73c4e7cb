package build

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/build/stdenv"
	"clawd/build/system"
	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

// systemLabel ends the name of every entry that stands in for the machine's commands.
const systemLabel = "system-commands"

// systemPackage gives a nixpkgs package a bin folder. What mentions it is keyed
// by the recipe alone, so a tool that moves causes no rebuild: its stand-in looks for it again.
func (p *plan) systemPackage(ctx context.Context, n *node) (err error) {
	if n.pkg.Kind == system.ForeignHook {
		return foreignHook(n)
	}
	if len(n.used) == 0 && !slices.ContainsFunc(p.order, func(user *node) bool { return slices.Contains(user.inputs, n) }) {
		n.entry = n.key // a bare need, which adds no command
		_, err = p.opt.Store.Write(ctx, n.entry, func(w *tree.Writer) (store.Info, error) { return store.Info{}, w.Dir("bin") })
		return err
	}
	paths := map[string]string{}
	for _, command := range n.commands() {
		if t, ok := p.findTool(ctx, command); ok || slices.Contains(n.used, command) {
			paths[command] = t.path
		}
	}
	n.entry, err = p.standIns(ctx, paths)
	return err
}

func (n *node) commands() []string { return slices.Concat(n.pkg.Commands, n.pkg.Others, n.used) }

func foreignHook(n *node) error {
	return schema.Errorf("the recipe uses the setup hook %s, which clawd cannot run", n.label()).
		Fixf("Let Nix build it; add to the plugin's block:\n  builder = \"nix\"")
}

// standIns returns an entry whose bin folder runs each command from its path, which is "" for one that is not installed.
func (p *plan) standIns(ctx context.Context, paths map[string]string) (store.Entry, error) {
	commands, key := slices.Sorted(maps.Keys(paths)), []string{layoutVersion}
	for _, command := range commands {
		key = append(key, command, paths[command])
	}
	entry := store.Name(systemLabel, key...)
	_, err := p.opt.Store.Write(ctx, entry, func(w *tree.Writer) (store.Info, error) {
		err := w.Dir("bin")
		for i := 0; i < len(commands) && err == nil; i++ {
			if name, target := commands[i], paths[commands[i]]; isBaseSystem(target) {
				err = w.Link("bin/"+name, target)
			} else {
				err = w.Bytes("bin/"+name, true, []byte(standIn(name, target)))
			}
		}
		return store.Info{}, err
	})
	return entry, err
}

// isBaseSystem reports whether a program is in a folder from which it will not move.
func isBaseSystem(program string) bool {
	dir := filepath.Dir(program)
	return dir == "/usr/bin" || dir == "/bin"
}

// standIn passes over copies that belong to clawd's own wrappers of the same
// name: CLAWD_TRIED lists the files that this process has already become.
func standIn(command, target string) string {
	return fmt.Sprintf(`#!/bin/sh
[ -x %[2]s ] && exec %[2]s "$@"
set -f
IFS=:
for dir in $PATH; do
	file=$dir/%[1]s
	case $dir in *-%[3]s/bin | [!/]* | "") continue ;; esac
	case ${CLAWD_TRIED-} in *":$$$file:"*) continue ;; esac
	[ -f "$file" ] && [ -x "$file" ] && CLAWD_TRIED="${CLAWD_TRIED-}:$$$file:" exec "$file" "$@"
done
echo %[1]s': command not found' >&2
exit 127
`, schema.ShellQuote(command), schema.ShellQuote(target), systemLabel)
}

// fixShebang names the interpreter itself where a script's first line names
// its stand-in under storeDir: macOS cannot use a script as an interpreter.
func (p *plan) fixShebang(ctx context.Context, text, storeDir string) string {
	line, body, _ := strings.Cut(text, "\n")
	words := strings.Fields(strings.TrimPrefix(line, "#!"))
	if !strings.HasPrefix(line, "#!") || len(words) == 0 || !strings.HasPrefix(words[0], storeDir+"/") ||
		!strings.HasSuffix(path.Dir(words[0]), "-"+systemLabel+"/bin") {
		return text
	}
	words[0] = path.Base(words[0])
	if t, _ := p.findTool(ctx, words[0]); isBaseSystem(t.path) {
		return "#!" + strings.Join(append([]string{t.path}, words[1:]...), " ") + "\n" + body
	}
	if words[0] == "env" {
		words = words[1:]
	}
	return stdenv.EnvShebang(words) + "\n" + body
}
