package schema

import (
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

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
