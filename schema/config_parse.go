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
	if n := len(p.text); n > 0 && p.text[n-1] != '\n' {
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

// markPrivate finds the lines that errors must not quote: values for a plugin, and what may be a slip for them.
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
