package activate

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clawd/generations/store"
	"clawd/generations/tree"
	"clawd/schema"
)

// bundleFormat is part of each bundle's name. Raise it when the same bundle value would be written differently.
const bundleFormat = "bundle 1"

// leftOutName is the file in a bundle that lists the links which its skills lost.
const leftOutName = "left-out.txt"

// bundle is all that decides a plugin's store entry, the folder that the RFC
// puts at extensions/<plugin>: plugin.json, skills/, bin/ and config/.
type bundle struct {
	Manifest manifest
	Skills   []bundledSkill
	Commands map[string]string
	Preamble string
	Settings []byte
	Config   map[string]schema.Path
	Refs     []store.Entry
}

// manifest is the RFC's plugin.json.
type manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version,omitempty"`
	Description string            `json:"description,omitempty"`
	Skills      []string          `json:"skills"`
	Bin         map[string]string `json:"bin"`
	Needs       struct {
		StateDirs   []string `json:"stateDirs"`
		RequiredEnv []string `json:"requiredEnv"`
		Commands    []string `json:"commands,omitempty"`
	} `json:"needs"`
}

type bundledSkill struct {
	Folder, File string
	Root, Rel    string // the entry that it comes from, and its folder there
	Modules      string
	Writable     []writable
	// The host must not ask for these: a launcher supplies them, or they are waived.
	DropEnv, DropBins []string
}

func (s *Set) bundleOf(p *plugin) *bundle {
	c := p.Contract
	b := &bundle{Commands: p.commands, Preamble: p.preamble(), Settings: p.settings}
	b.Manifest = manifest{Name: p.name, Version: c.Version, Description: c.Description, Skills: []string{}, Bin: map[string]string{}}
	b.Manifest.Needs.StateDirs = append([]string{}, c.Needs.StateDirs...)
	b.Manifest.Needs.RequiredEnv = append([]string{}, c.Needs.RequiredEnv...)
	b.Manifest.Needs.Commands = c.Needs.Commands
	b.Config = map[string]schema.Path{"defaults.json": c.Defaults, "schema.json": c.SettingsSchema}
	for name := range p.commands {
		b.Manifest.Bin[name] = "./bin/" + name
	}
	for _, out := range p.outputs {
		b.Refs = append(b.Refs, out.Entry)
	}
	slices.Sort(b.Refs)
	b.Refs = slices.Compact(b.Refs)

	for _, skill := range p.skills {
		bundled := bundledSkill{Folder: skill.Folder, File: skill.File, Writable: s.writables(p, skill)}
		bundled.Root, bundled.Rel = s.skillSource(p, skill)
		if skill.Modules != "" {
			bundled.Modules = filepath.Join(p.outputs[skill.Modules].Path, "node_modules")
		}
		for _, name := range skill.Meta.Env {
			if p.Config.Env[name] != "" || p.Config.Secrets[name] != "" || p.Config.Without.Match(name) {
				bundled.DropEnv = append(bundled.DropEnv, name)
			}
		}
		drops := func(name string) bool {
			return p.Config.Without.Match(name) || len(p.commands) > 0 && slices.Contains(p.unlisted, name)
		}
		for _, name := range skill.Meta.Bins {
			if drops(name) {
				bundled.DropBins = append(bundled.DropBins, name)
			}
		}
		if slices.ContainsFunc(skill.Meta.AnyBins, drops) { // one of them is enough
			bundled.DropBins = append(bundled.DropBins, skill.Meta.AnyBins...)
		}
		b.Skills = append(b.Skills, bundled)
		b.Manifest.Skills = append(b.Manifest.Skills, "./skills/"+skill.Folder)
	}
	slices.SortFunc(b.Skills, func(a, b bundledSkill) int { return strings.Compare(a.Folder, b.Folder) })
	return b
}

// skillSource returns the store entry that has a skill, and the skill's folder in it.
func (s *Set) skillSource(p *plugin, skill schema.Skill) (root, rel string) {
	if entry, rel, ok := skill.Dir.Tree(); ok {
		return s.Store.Path(store.Entry(entry)), cmp.Or(rel, ".")
	}
	id, rel, _ := skill.Dir.Out()
	for _, dir := range p.Contract.BuiltSkills {
		if built, builtRel, _ := dir.Out(); built == id && strings.HasPrefix(rel, builtRel) {
			root = s.Store.Path(p.outputs[dir].Entry)
			inside := strings.TrimPrefix(p.outputs[dir].Path, root)
			return root, path.Join(".", inside, strings.TrimPrefix(rel, builtRel))
		}
	}
	return "", ""
}

// store writes the bundle unless the store has it.
func (b *bundle) store(ctx context.Context, st *store.Store) (store.Entry, error) {
	key, err := json.Marshal(b)
	if err != nil {
		return "", err
	}
	entry := store.Name(b.Manifest.Name, bundleFormat, string(key))
	_, err = st.Write(ctx, entry, func(w *tree.Writer) (store.Info, error) {
		return store.Info{Refs: b.Refs}, b.write(st, w)
	})
	return entry, err
}

// write goes in the order of the names, which lets the writer hash as it goes.
func (b *bundle) write(st *store.Store, w *tree.Writer) error {
	for _, name := range sortedKeys(b.Commands) {
		if err := b.writeCommand(w, name); err != nil {
			return err
		}
	}
	if b.Settings != nil {
		if err := w.Bytes("config/config.json", false, b.Settings); err != nil {
			return err
		}
	}
	for _, name := range sortedKeys(b.Config) {
		if entry, rel, ok := b.Config[name].Tree(); ok {
			if _, err := w.Copy("config/"+name, st.Path(store.Entry(entry)), rel, tree.CopyOptions{Follow: true}); err != nil {
				return err
			}
		}
	}
	text, err := json.MarshalIndent(b.Manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := w.Bytes("plugin.json", false, append(text, '\n')); err != nil {
		return err
	}
	var leftOut []string
	for _, skill := range b.Skills {
		lost, err := skill.write(w)
		if err != nil {
			return err
		}
		leftOut = append(leftOut, lost...)
	}
	if len(leftOut) > 0 {
		return w.Bytes(leftOutName, false, []byte(someOf(leftOut)))
	}
	return nil
}

func (b *bundle) writeCommand(w *tree.Writer, name string) error {
	file, wrap := b.Commands[name], b.Preamble != ""
	if !wrap {
		var err error
		if wrap, err = looksBesideItself(file); err != nil {
			return err
		}
	}
	if wrap {
		return w.Bytes("bin/"+name, true, launcher(b.Preamble, file))
	}
	return w.Link("bin/"+name, file)
}
