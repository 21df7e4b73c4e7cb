package activate

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"clawd/activate/hosts"
	"clawd/schema"
)

// Need is a variable or command that a plugin needs, and how it is met.
type Need struct {
	Kind string `json:"kind"` // "variable" or "command"
	Name string `json:"name"`
	// MetBy is empty where it is not met. It never holds a secret's value.
	MetBy string `json:"metBy"`
}

// Unwired is the cause of the error about variables that a plugin lacks, for a
// caller that can ask the user for them.
type Unwired struct {
	Plugin    string
	Variables []string
}

func (u *Unwired) Error() string { return "needs " + strings.Join(u.Variables, ", ") }

// askers maps each variable that the contract or a chosen skill requires to those who do.
func (s *Set) askers(p *plugin) map[string][]schema.SkillMeta {
	askers := map[string][]schema.SkillMeta{}
	for _, skill := range p.skills {
		for _, name := range skill.Meta.Env {
			askers[name] = append(askers[name], skill.Meta)
		}
	}
	for _, name := range p.Contract.Needs.RequiredEnv {
		if askers[name] == nil {
			askers[name] = s.allAskers(p)
		}
	}
	return askers
}

func (s *Set) variableNeeds(p *plugin) []Need {
	askers := s.askers(p)
	var needs []Need
	for _, name := range sortedKeys(askers) {
		needs = append(needs, Need{"variable", name, s.wiring(p, name, askers[name])})
	}
	return needs
}

// allAskers stands for the plugin as a whole: a host may hold its variable for any of its skills.
func (s *Set) allAskers(p *plugin) []schema.SkillMeta {
	if len(p.skills) == 1 {
		return []schema.SkillMeta{p.skills[0].Meta}
	}
	return []schema.SkillMeta{{}}
}

func (s *Set) wiring(p *plugin, name string, askers []schema.SkillMeta) string {
	cfg := p.Config
	switch {
	case cfg.Secrets[name] != "":
		return "secrets: " + s.tilde(cfg.Secrets[name])
	case cfg.Env[name] != "":
		return "env"
	case slices.Contains(cfg.PassEnv, name):
		return "pass_env"
	case cfg.Without.Match(name):
		return "waived"
	case !s.Blind && s.hostsSupply(name, askers):
		return "the host's own settings"
	}
	return ""
}

func (s *Set) hostsSupply(name string, askers []schema.SkillMeta) bool {
	return !slices.ContainsFunc(s.hosts, func(h hosts.Host) bool {
		return slices.ContainsFunc(askers, func(skill schema.SkillMeta) bool { return !h.Supplies(name, skill) })
	})
}

func (s *Set) checkVariables(p *plugin) error {
	var errs []error
	var missing []string
	for _, need := range s.variableNeeds(p) {
		if need.MetBy == "" {
			missing = append(missing, need.Name)
		} else if need.MetBy == "env" && !s.Blind {
			errs = append(errs, s.checkNotAFile(p, need.Name))
		}
	}
	if len(missing) > 0 {
		errs = append(errs, s.unwired(p, missing))
	}
	if !p.runsCode() {
		errs = append(errs, s.unreachable(p, "env", p.Config.Env), s.unreachable(p, "secrets", p.Config.Secrets))
	} else if !s.Blind {
		errs = append(errs, s.checkFiles(p))
	}
	if !s.Blind {
		errs = append(errs, s.checkPassed(p))
	}
	return errors.Join(errs...)
}

func (s *Set) unwired(p *plugin, names []string) error {
	err := p.errorf("", "needs %s", someOf(names))
	var exported, plain, secret []string
	for _, name := range names {
		switch {
		case !s.Blind && s.Env.Getenv(name) != "":
			exported = append(exported, name)
		case strings.HasSuffix(name, "_FILE"):
			plain = append(plain, name+` = "~/path/to/file"`)
		case LooksSecret(name):
			secret = append(secret, name+` = "~/path/to/file"`)
		default:
			plain = append(plain, name+` = "value"`)
		}
	}
	if len(exported) > 0 {
		err = err.Detailf("This shell exports %s, but the agent may not see it.", someOf(exported))
	}
	if !p.runsCode() {
		return err.Fixf("%s\nOr, if the agent's own environment has it, add to this block:\n  %s",
			s.hostLines(names), listLine("pass_env", p.Config.PassEnv, names...))
	}
	err.Err = &Unwired{p.name, names}
	lines := []string{"Add to this block:"}
	if len(plain) > 0 {
		lines = append(lines, mapLine("env", len(p.Config.Env) > 0, plain...))
	}
	if len(secret) > 0 {
		lines = append(lines, mapLine("secrets", len(p.Config.Secrets) > 0, secret...))
	}
	if len(exported) > 0 {
		lines = append(lines, listLine("pass_env", p.Config.PassEnv, exported...))
	}
	return err.Fixf("%s", strings.Join(lines, "\n  "))
}

// LooksSecret reports whether a variable's name suggests a credential. It only shapes advice.
func LooksSecret(name string) bool {
	return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASS", "AUTH", "CREDENTIAL", "COOKIE", "WEBHOOK"},
		func(word string) bool { return strings.Contains(strings.ToUpper(name), word) })
}

// hostLines says how to give variables to the hosts themselves.
func (s *Set) hostLines(names []string) string {
	var files []string
	for _, h := range s.hosts {
		if file := h.EnvFile(); file != "" {
			files = append(files, s.tilde(file))
		}
	}
	if len(files) == 0 {
		return "Set it in the environment that starts the agent."
	}
	return fmt.Sprintf("Add to %s:\n  %s=value", strings.Join(files, " and "), strings.Join(names, "=value\n  "))
}

func (s *Set) unreachable(p *plugin, attr string, variables map[string]string) error {
	if len(variables) == 0 {
		return nil
	}
	err := p.errorf(attr, "has no command or tool that %s could reach", attr).
		Detailf("Its skills run in the agent's own environment.").
		Fixf("Take %s out of this block. %s", attr, s.hostLines(sortedKeys(variables)))
	err.Pos.Text = "" // the line may hold a value
	return err
}

// checkNotAFile catches a config moved over from nix-clawdbot, which reads a
// variable's value from the file that it names.
func (s *Set) checkNotAFile(p *plugin, name string) error {
	value := p.Config.Env[name]
	if strings.HasSuffix(name, "_FILE") || strings.HasSuffix(name, "_PATH") || strings.HasSuffix(name, "_CONFIG") || !strings.Contains(value, "/") {
		return nil
	}
	file := value
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(s.Config.Path), file)
	}
	s.paths.watch(file)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // not a file, so it is a plain value
	}
	return p.errorf("env", "would get a file's path, not its content, as %s", name).
		Fixf("Move it from env to:\n  %s", mapLine("secrets", len(p.Config.Secrets) > 0, name+" = "+quote(s.tilde(value))))
}

func (s *Set) checkFiles(p *plugin) error {
	var errs []error
	for attr, variables := range map[string]map[string]string{"secrets": p.Config.Secrets, "env": p.Config.Env} {
		for _, name := range sortedKeys(variables) {
			if attr == "secrets" || strings.HasSuffix(name, "_FILE") && variables[name] != "" {
				errs = append(errs, s.checkFile(p, attr, name, variables[name]))
			}
		}
	}
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	slices.SortFunc(errs, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(errs...)
}

func (s *Set) checkFile(p *plugin, attr, name, file string) error {
	s.paths.watch(file)
	cause, fix := secretProblem(name, file)
	if cause == "" {
		return nil
	}
	if (attr == "secrets" || LooksSecret(name)) && s.mayBeValue(file) {
		problem := p.errorf(attr, "cannot use %s: the file that it names %s", name, cause).
			Fixf("Give the path of a file that holds the value, not the value. A relative path starts at the config's folder.")
		problem.Pos.Text = ""
		return problem
	}
	return p.errorf(attr, "cannot use %s: %s %s", name, s.tilde(file), cause).Fixf("%s", fix)
}

// mayBeValue reports whether a path could be a secret that was put in its file's
// place, and so must not be printed: nothing is there, and it is not written as paths are.
func (s *Set) mayBeValue(file string) bool {
	rel, inside := strings.CutPrefix(file, filepath.Dir(s.Config.Path)+"/")
	if _, err := os.Lstat(file); err == nil || filepath.IsAbs(file) && !inside {
		return false
	}
	return !slices.ContainsFunc([]string{"./" + rel, s.tilde(file), file}, func(written string) bool {
		return inside && bytes.Contains(s.Config.Text, []byte(quote(written)))
	})
}

func (s *Set) checkPassed(p *plugin) error {
	var errs []error
	for _, name := range p.Config.PassEnv {
		errs = append(errs, s.checkPassedOne(p, name))
	}
	return errors.Join(errs...)
}

func (s *Set) checkPassedOne(p *plugin, name string) error {
	askers := s.askers(p)[name]
	if askers == nil {
		askers = s.allAskers(p)
	}
	switch value := s.Env.Getenv(name); {
	case s.hostsSupply(name, askers):
	case value == "":
		return p.errorf("pass_env", "takes %s from the agent, but neither the host's settings nor this shell has it", name).
			Fixf("%s\nOr export it here, and wherever the agent is started.", s.hostLines([]string{name}))
	case strings.HasSuffix(name, "_FILE"):
		return s.checkFile(p, "pass_env", name, value)
	}
	return nil
}

// works reports whether what a variable is wired to gives it a value.
func (s *Set) works(p *plugin, name string) bool {
	switch cfg := p.Config; {
	case cfg.Secrets[name] != "":
		return s.checkFile(p, "secrets", name, cfg.Secrets[name]) == nil
	case cfg.Env[name] != "" && strings.HasSuffix(name, "_FILE"):
		return s.checkFile(p, "env", name, cfg.Env[name]) == nil
	case cfg.Env[name] != "":
		return s.checkNotAFile(p, name) == nil
	case slices.Contains(cfg.PassEnv, name):
		return s.checkPassedOne(p, name) == nil
	}
	return true
}
