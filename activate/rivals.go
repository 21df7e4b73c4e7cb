package activate

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"clawd/schema"
)

// clash is the error for a name that two plugins, or two skills of one, both have.
func clash(kind, name string, first, second *plugin, chosen schema.Globs, exclude string) error {
	err := schema.Errorf("plugins %q and %q both have the %s %s", first.name, second.name, kind, name)
	if first == second {
		err = schema.Errorf("plugin %q has two %ss named %s", first.name, kind, name)
	}
	return err.At(second.Config.PosOf(kind+"s")).
		Fixf("Choose one. To leave out the second, add to this block:\n  %s", excluding(kind+"s", chosen, exclude))
}

// checkSkillNames refuses two skills that would share a folder, or the name that the hosts go by.
func (s *Set) checkSkillNames() error {
	var errs []error
	folders, names := map[string]*plugin{}, map[string]*plugin{}
	for _, p := range s.plugins {
		for _, skill := range p.skills {
			folder, name := strings.ToLower(skill.Folder), installedSkill(skill).Name
			if first := folders[folder]; first != nil {
				errs = append(errs, clash("skill", skill.Folder, first, p, p.Config.Skills, skill.Folder))
			} else if first := names[name]; first != nil {
				errs = append(errs, clash("skill", name, first, p, p.Config.Skills, skill.Folder))
			}
			folders[folder], names[name] = p, p
		}
	}
	return errors.Join(errs...)
}

// trusted are the commands that people and agents run with full trust, whether
// or not this machine has them in a system folder.
const trusted = " bash cargo cat cc chmod clawd clawdbot claude codex cp curl doas env gcc gh git go gpg ls make mv node nix npm npx " +
	"openclaw passwd perl pip pip3 python python3 rm rsync ruby scp security sh ssh ssh-add ssh-agent su sudo tar wget zsh "

// checkSystemCommands refuses a command that would take a system command's place unasked.
func (s *Set) checkSystemCommands() error {
	var folders []string
	if !s.Blind {
		folders = systemFolders()
	}
	var errs []error
	for _, p := range s.plugins {
		for _, name := range sortedKeys(p.commands) {
			isSystem := strings.Contains(trusted, " "+strings.ToLower(name)+" ") || s.paths.findIn(folders, name) != ""
			if isSystem && !schema.Globs(p.Config.Override).Match(name) {
				errs = append(errs, p.errorf("", "has a command named %s, which would replace the system's", name).
					Fixf("To leave it out, add to this block:\n  %s\nOr, if that is what you want:\n  %s",
						excluding("commands", p.Config.Commands, name), listLine("override", p.Config.Override, name)))
			}
		}
	}
	return errors.Join(errs...)
}

// checkRivalCommands refuses a command of which the agent would run another copy.
func (s *Set) checkRivalCommands() error {
	type path struct {
		whose string
		dirs  []string
	}
	var ahead []path
	if dirs, has := before(s.paths.shell, s.binDir); has {
		ahead = append(ahead, path{"this shell's PATH", dirs})
	}
	for _, kind := range sortedKeys(s.paths.services) {
		if dirs, has := before(s.paths.services[kind], s.binDir); has || !s.Config.Project {
			ahead = append(ahead, path{"the PATH that " + kind + " sets as a service", dirs})
		}
	}
	var errs []error
	for _, p := range s.plugins {
		for _, name := range sortedKeys(p.commands) {
			for i, path := range ahead {
				rival := s.paths.findIn(path.dirs, name)
				if rival == "" || slices.Contains(systemFolders(), filepath.Dir(rival)) && !schema.Globs(p.Config.Override).Match(name) { // checkSystemCommands has that one
					continue
				}
				fix := "Remove or rename " + s.tilde(rival) + "."
				if i == 0 && strings.HasPrefix(path.whose, "this") {
					fix += " Or put " + s.tilde(s.binDir) + " first:\n  " + s.pathLine()
				}
				errs = append(errs, p.errorf("", "would lose %s to %s, which comes first on %s", name, s.tilde(rival), path.whose).
					Fixf("%s\nOr keep that copy, and add to this block:\n  %s", fix, excluding("commands", p.Config.Commands, name)))
				break
			}
		}
	}
	return errors.Join(errs...)
}

func systemFolders() []string {
	return []string{"/usr/bin", "/bin", "/usr/sbin", "/sbin"}
}

// checkRivalSkills refuses a skill of which a host would load another copy.
func (s *Set) checkRivalSkills() error {
	var skills []schema.InstalledSkill
	owners := map[string]*plugin{}
	for _, p := range s.plugins {
		for _, skill := range p.skills {
			installed := installedSkill(skill)
			skills, owners[installed.Name], owners[installed.Folder] = append(skills, installed), p, p
		}
	}
	var errs []error
	for _, h := range s.hosts {
		rivals, err := h.Rivals(skills)
		errs = append(errs, err)
		for _, rival := range rivals {
			p := owners[rival.Skill]
			errs = append(errs, p.errorf("", "would lose the skill %s to %s, which %s ranks higher", rival.Skill, s.tilde(rival.Path), h.Kind()).
				Fixf("Move or delete that copy. Or keep it, and add to this block:\n  %s", excluding("skills", p.Config.Skills, rival.Skill)))
		}
	}
	return errors.Join(errs...)
}

// pathLine returns the line that puts the commands first on a shell's PATH.
func (s *Set) pathLine() string { return PathLine(s.binDir, s.Env.Home) }

// PathLine returns the line that puts a folder first on a shell's PATH.
func PathLine(dir, home string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace
	if rest, ok := strings.CutPrefix(schema.Tilde(dir, home), "~/"); ok {
		return `export PATH="$HOME/` + escape(rest) + `:$PATH"`
	}
	return `export PATH="` + escape(dir) + `:$PATH"`
}

// pathNotes say who will not find the commands.
func (s *Set) pathNotes() []Note {
	if s.Blind || !slices.ContainsFunc(s.plugins, func(p *plugin) bool { return len(p.commands) > 0 }) {
		return nil
	}
	var notes []Note
	if _, has := before(s.paths.shell, s.binDir); !has {
		notes = append(notes, Note{Text: fmt.Sprintf("%s is not on this shell's PATH. Add to your shell's profile:\n  %s", s.tilde(s.binDir), s.pathLine())})
	}
	for _, kind := range sortedKeys(s.paths.services) {
		if _, has := before(s.paths.services[kind], s.binDir); !has {
			notes = append(notes, Note{Text: fmt.Sprintf("%s sets its own PATH as a service, without %s. Add the folder to the service's PATH.", kind, s.tilde(s.binDir))})
		}
	}
	return notes
}
