package schema

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ConfigOptions are the facts of the machine that a config can refer to.
type ConfigOptions struct {
	Home   string
	System System
}

type configParser struct {
	hclFile
	home string
}

// ParseConfig reads a clawd.hcl, and reports all of its problems at once. path
// is absolute, with links resolved.
func ParseConfig(path string, text []byte, opt ConfigOptions) (*Config, error) {
	p := configParser{home: opt.Home, hclFile: hclFile{
		path: path, text: Text(text), private: map[int]bool{},
		vars: &hcl.EvalContext{Variables: map[string]cty.Value{"os": cty.StringVal(opt.System.OS()), "arch": cty.StringVal(opt.System.Arch())}},
	}}
	if !p.lineEnded() {
		p.text = append(p.text, '\n') // a heredoc's last line needs one
	}
	cfg := &Config{Path: path, Text: text}
	if body := p.parse(); body != nil {
		p.markPrivate(body)
		p.top(cfg, body)
	}
	if p.problems == nil {
		return cfg, nil
	}
	slices.SortStableFunc(p.problems, func(a, b *Error) int { return a.Pos.Line - b.Pos.Line })
	all := make([]error, len(p.problems))
	for i, problem := range p.problems {
		all[i] = problem
	}
	return nil, errors.Join(all...)
}

func (p *configParser) lineEnded() bool { return len(p.text) == 0 || p.text[len(p.text)-1] == '\n' }

func (p *configParser) markPrivate(body *hclsyntax.Body) {
	mark := func(name string, r hcl.Range) {
		if name == "env" || name == "secrets" || name == "settings" || name == "pass_env" && strings.Count(string(r.SliceBytes(p.text)), "=") > 1 ||
			!slices.Contains(pluginAttributes(), name) && (soundsSecret(strings.ToLower(name)) || Nearest(name, []string{"env", "settings"}) != "") {
			for line := r.Start.Line; line <= r.End.Line; line++ {
				p.private[line] = true
			}
		}
	}
	for name, a := range body.Attributes {
		mark(name, a.SrcRange)
	}
	for _, b := range body.Blocks {
		if b.Type != "plugin" && b.Type != "first_party" {
			mark(b.Type, b.Range())
		}
		p.markPrivate(b.Body)
	}
}

func (p *configParser) top(cfg *Config, body *hclsyntax.Body) {
	for _, a := range p.attributes(body, "the config", []string{"bin_dir", "scope", "mirrors"}, []string{"plugin", "first_party", "host"}) {
		switch a.Name {
		case "bin_dir":
			cfg.BinDir = p.folder(a)
		case "scope":
			cfg.Project = p.choice(a, "user", "project") == "project"
		case "mirrors":
			cfg.Mirrors = p.mirrors(a)
		}
	}
	first := make(map[string]*hclsyntax.Block, len(body.Blocks))
	cfg.Plugins = make([]PluginConfig, 0, len(body.Blocks))
	for _, b := range body.Blocks {
		switch {
		case b.Type != "plugin" && b.Type != "first_party" && b.Type != "host":
		case len(b.Labels) != 1:
			p.fail(b.TypeRange, Errorf("a %s block takes one name", b.Type).Fixf(`Write it as: %s "name" { … }`, b.Type))
		case b.Type == "host":
			cfg.Hosts = append(cfg.Hosts, p.host(b))
		default:
			folded := strings.ToLower(b.Labels[0])
			if other := first[folded]; other != nil {
				p.fail(b.TypeRange, Errorf("plugin %q has the same name as %q on line %d", b.Labels[0], other.Labels[0], other.TypeRange.Start.Line).
					Fixf("Rename or remove one of them. Letter case does not tell names apart."))
			} else {
				first[folded] = b
			}
			cfg.Plugins = append(cfg.Plugins, p.plugin(b))
		}
	}
	slices.SortFunc(cfg.Plugins, func(a, b PluginConfig) int { return strings.Compare(a.Name, b.Name) })
}

func (p *configParser) host(b *hclsyntax.Block) HostConfig {
	host := HostConfig{Kind: strings.ToLower(strings.TrimSpace(b.Labels[0])), Pos: p.pos(b.TypeRange)}
	for _, a := range p.attributes(b.Body, "a host block", []string{"state_dir", "skills_dir"}, nil) {
		if a.Name == "state_dir" {
			host.StateDir = p.folder(a)
		} else {
			host.SkillsDir = p.folder(a)
		}
	}
	return host
}

func pluginAttributes() []string {
	return []string{"source", "enable", "env", "secrets", "pass_env", "settings", "skills", "commands", "without", "writable", "allow_scripts", "override", "builder"}
}

func (p *configParser) plugin(b *hclsyntax.Block) PluginConfig {
	plugin := PluginConfig{
		Name: b.Labels[0], FirstParty: b.Type == "first_party", Enable: true,
		Pos: p.pos(b.TypeRange), AttrPos: make(map[string]Pos, len(b.Body.Attributes)),
	}
	p.check(b.TypeRange, CheckName("plugin", plugin.Name))
	before := len(p.problems)
	wiredBy := map[string]string{}
	wire := func(a attribute, name string) {
		if by := wiredBy[name]; p.check(a.NameRange, CheckEnvName(name)) && by != "" {
			p.fail(a.NameRange, Errorf("%s is wired twice, by %s and by %s", name, by, a.Name).Fixf("Keep one of them."))
		}
		wiredBy[name] = a.Name
	}
	for _, a := range p.attributes(b.Body, "a "+b.Type+" block", pluginAttributes(), nil) {
		plugin.AttrPos[a.Name] = p.pos(a.NameRange)
		switch a.Name {
		case "source":
			plugin.Source = p.source(a, plugin)
		case "enable":
			plugin.Enable = p.boolean(a)
		case "env":
			plugin.Env = map[string]string{}
			p.eachPair(a, func(name, value string) {
				wire(a, name)
				plugin.Env[name] = p.envValue(name, value)
			})
		case "secrets":
			plugin.Secrets = map[string]string{}
			p.eachPair(a, func(name, file string) {
				wire(a, name)
				if file = strings.TrimSpace(file); file == "" || hasControl(file) {
					p.fail(a.NameRange, Errorf("secret %s does not name a file", name).Fixf(`Write it as: secrets = { %s = "~/path/to/file" }`, name))
				}
				plugin.Secrets[name] = p.abs(file)
			})
		case "pass_env":
			plugin.PassEnv = p.words(a)
			for _, name := range plugin.PassEnv {
				wire(a, name)
			}
		case "settings":
			plugin.Settings = p.object(a)
		case "skills":
			plugin.Skills = p.globs(a)
		case "commands":
			plugin.Commands = p.globs(a)
		case "without":
			plugin.Without = p.globs(a)
		case "writable":
			plugin.Writable = p.writable(a)
		case "override":
			plugin.Override = p.words(a)
		case "allow_scripts":
			plugin.AllowScripts = p.boolean(a)
		case "builder":
			plugin.UseNix = p.choice(a, "nix") == "nix"
		}
	}
	if !plugin.FirstParty && plugin.Source.Kind == "" && (len(p.problems) == before || !hasAttributeLike(b.Body, "source")) {
		p.fail(b.TypeRange, Errorf("plugin %q has no source", plugin.Name).
			Fixf("Add to this block:\n  source = \"github:owner/repo\"\nFor a plugin from the catalog, write first_party in place of plugin."))
	}
	return plugin
}

func hasAttributeLike(body *hclsyntax.Body, want string) bool {
	for name := range body.Attributes {
		if Nearest(name, []string{want}) != "" {
			return true
		}
	}
	return false
}

func (p *configParser) source(a attribute, plugin PluginConfig) (source Source) {
	if plugin.FirstParty {
		p.fail(a.NameRange, Errorf("a first_party block takes no source").Fixf("Remove the source, or write the block as: plugin %q", plugin.Name))
	} else if raw := p.word(a); raw != "" {
		var err error
		source, err = ParseSource(raw, filepath.Dir(p.path), p.home)
		p.private[a.NameRange.Start.Line] = p.private[a.NameRange.Start.Line] || hasCredentials(raw)
		p.check(a.NameRange, err)
	}
	return source
}

func (p *configParser) abs(name string) string { return absPath(name, filepath.Dir(p.path), p.home) }

func (p *configParser) envValue(name, value string) string {
	switch {
	case strings.HasSuffix(name, "_FILE") && strings.TrimSpace(value) != "":
		return p.abs(strings.TrimSpace(value))
	case strings.HasPrefix(value, "~/"): // not cleaned: it may be a list or a prefix
		return strings.TrimSuffix(p.home, "/") + value[1:]
	}
	return value
}

func (p *configParser) folder(a attribute) string {
	dir := p.word(a)
	if hasControl(dir) || strings.HasPrefix(dir, "$HOME") {
		p.wrongType(a, "a plain path", `"~/folder"`)
	}
	return p.abs(dir)
}

func (p *configParser) choice(a attribute, options ...string) string {
	word := strings.ToLower(p.word(a))
	if word != "" && !slices.Contains(options, word) {
		p.fail(a.NameRange, Errorf("%s cannot be %q", a.Name, word).Fixf("%s", didYouMean(word, options)))
	}
	return word
}

func (p *configParser) globs(a attribute) Globs {
	patterns := p.words(a)
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			p.fail(a.NameRange, Errorf("%q in %s is not a valid pattern", pattern, a.Name).Fixf("Give a name, with * for any run of characters."))
		}
	}
	return patterns
}

func (p *configParser) writable(a attribute) []string {
	paths := p.words(a)
	for i, written := range paths {
		var ok bool
		if paths[i], ok = LocalPath(written); !ok || paths[i] == "." || written[0] == '~' {
			p.fail(a.NameRange, Errorf("%q in writable is not a path inside a skill", written).Fixf("Give a relative path, with no .. in it."))
		} else if strings.HasSuffix(written, "/") {
			paths[i] += "/"
		}
	}
	return paths
}

func (p *configParser) mirrors(a attribute) map[string]string {
	mirrors := map[string]string{}
	p.eachPair(a, func(from, to string) {
		from, to = strings.TrimSpace(from), strings.TrimSpace(to)
		switch {
		case hasCredentials(from) || hasCredentials(to):
			p.fail(a.NameRange, Errorf("a mirror has a password or token in it").Fixf("Take it out, and let a git credential helper supply it."))
		case !isURLPrefix(from) || !isURLPrefix(to):
			p.fail(a.NameRange, Errorf("mirror %q = %q does not map one URL to another", from, to).
				Fixf(`Write it as: mirrors = { "https://github.com/" = "https://git.example.org/" }`))
		}
		mirrors[from] = to
	})
	return mirrors
}

func isURLPrefix(s string) bool {
	scheme, _, ok := strings.Cut(s, ":")
	user, host, _ := strings.Cut(scheme, "@")
	return ok && !hasControl(s) && !strings.Contains(s, "://-") &&
		(slices.Contains([]string{"https", "http", "ssh", "file"}, scheme) || isWord(user) && isWord(host))
}
