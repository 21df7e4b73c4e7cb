package hosts

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"clawd/schema"
)

// kind is a built-in kind of host.
type kind struct {
	name string
	// locate returns the state dir, and the files of which any one shows that the
	// host is in use. stateDir is "" unless the host block sets it.
	locate func(env Env, stateDir string) (state string, configs []string)
	// open completes a host whose state dir is known.
	open func(b base) Host
}

func kinds() []kind {
	return []kind{
		{kindClawdbot, locateClawdbot, openClawdbot},
		{kindOpenClaw, locateOpenClaw, openOpenClaw},
		{kindClusterSpace, locateClusterSpace, openClusterSpace},
		{kindClaude, locateClaude, openClaude},
		{kindAgents, locateAgents, openAgents},
	}
}

// Kinds lists the hosts that clawd knows by name.
func Kinds() []string {
	var names []string
	for _, k := range kinds() {
		names = append(names, k.name)
	}
	return names
}

// Detect returns each host whose own config file exists. One whose config is
// broken is among them, and reports that from Layout.
func Detect(env Env) []Host {
	s := newSite(env, "")
	found, _ := s.open(s.detect())
	return found
}

// Select returns the hosts that a config names. If it names none, they are the
// detected ones, or else Clawdbot.
func Select(cfg *schema.Config, env Env) ([]Host, error) {
	project := ""
	if cfg.Project {
		project = filepath.Dir(cfg.Path)
	}
	s := newSite(env, project)
	blocks := cfg.Hosts
	if len(blocks) == 0 {
		blocks = s.detect()
	}
	if len(blocks) == 0 {
		blocks = []schema.HostConfig{{Kind: kindClawdbot}}
	}
	selected, err := s.open(blocks)
	if err != nil {
		return nil, err
	}
	return selected, nil
}

func (s *site) detect() []schema.HostConfig {
	var blocks []schema.HostConfig
	for _, k := range kinds() {
		if _, configs := k.locate(s.Env, ""); s.firstFile(configs) != "" {
			blocks = append(blocks, schema.HostConfig{Kind: k.name})
		}
	}
	return blocks
}

// open returns one host for each distinct block, and every problem with them.
func (s *site) open(blocks []schema.HostConfig) ([]Host, error) {
	var opened []Host
	var errs []error
	seen := map[[3]string]bool{}
	for _, block := range blocks {
		k, err := s.kindOf(&block)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		state, configs := k.locate(s.Env, block.StateDir)
		identity := [3]string{k.name, s.real(state), s.real(block.SkillsDir)}
		if seen[identity] {
			continue
		}
		seen[identity] = true
		host := k.open(base{site: s, block: block, state: state, configs: configs})
		_, err = host.Layout(nil)
		opened, errs = append(opened, host), append(errs, err)
	}
	return opened, errors.Join(errs...)
}

// kindOf returns the kind that serves a block, which it rewrites if the block
// names a Clawdbot that has been migrated to OpenClaw.
func (s *site) kindOf(block *schema.HostConfig) (kind, error) {
	if block.Kind == kindClawdbot && s.migrated(block.StateDir) {
		block.Kind, block.StateDir = kindOpenClaw, ""
	}
	all := kinds()
	if i := slices.IndexFunc(all, func(k kind) bool { return k.name == block.Kind }); i >= 0 {
		return all[i], nil
	}
	if block.SkillsDir != "" {
		return kind{block.Kind, locateAgents, openAgents}, nil
	}
	err := schema.Errorf("unknown host %q", block.Kind).At(block.Pos).Detailf("clawd knows %s.", strings.Join(Kinds(), ", "))
	if near := schema.Nearest(block.Kind, Kinds()); near != "" {
		return kind{}, err.Fixf("Did you mean %q? Any other agent needs skills_dir in its block.", near)
	}
	return kind{}, err.Fixf("For any other agent that reads SKILL.md, add to this block:\n  skills_dir = \"~/path/to/its/skills\"")
}

// migrated reports whether a Clawdbot's state dir is also OpenClaw's.
func (s *site) migrated(stateDir string) bool {
	clawdbot, _ := locateClawdbot(s.Env, stateDir)
	openclaw, _ := locateOpenClaw(s.Env, "")
	return s.real(clawdbot) == s.real(openclaw)
}
