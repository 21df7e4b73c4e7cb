package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"clawd/activate"
	"clawd/activate/hosts"
	"clawd/build"
	"clawd/build/system"
	"clawd/cmd/ui"
	"clawd/generations"
	"clawd/resolve"
	"clawd/resolve/web"
	"clawd/schema"
)

// The levels of a diagnosis.
const (
	fine    = "ok"
	remark  = "note"
	trouble = "problem"
)

type diagnosis struct {
	Topic string `json:"topic"`
	Level string `json:"level"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

// checkup collects what doctor finds.
type checkup struct {
	*app
	findings []diagnosis
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine's set-up",
		Long: `Check the config, the hosts, PATH, shadowed commands and skills, the toolchains,
the build sandbox, who can read the secret files, and stray links. It changes
nothing, uses no network, and exits with 1 if it finds a problem.`,
		Example: "  clawd doctor",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return a.doctor(c.Context()) },
	}
}

func (a *app) doctor(ctx context.Context) error {
	c := &checkup{app: a}
	cfg, err := a.loadConfig()
	switch {
	case err == nil:
		c.add("config", fine, fmt.Sprintf("%s, with %s", a.ui.Path(cfg.Path), ui.Count(len(cfg.Plugins), "plugin")), "")
	case errors.Is(err, errNoConfig) && a.namedConfig() == "":
		c.add("config", remark, "there is none yet", "Start one with `clawd add <plugin>`.")
	default:
		c.fail("config", err)
	}
	known := cmp.Or(cfg, &schema.Config{})
	binDir := activate.BinDir(known, a.home)
	c.checkHosts(known)
	c.checkPath(binDir)
	c.checkToolchains(ctx)
	c.checkSecrets(known)
	if generations.Exists(a.clawdHome()) {
		if cfg != nil {
			c.fail("plugins", c.checkPlugins(ctx))
		}
		c.fail("links", c.checkLinks(ctx, binDir))
	}
	return errors.Join(ctx.Err(), c.report())
}

func (c *checkup) add(topic, level, text, fix string) {
	c.findings = append(c.findings, diagnosis{topic, level, text, fix})
}

func (c *checkup) fail(topic string, err error) {
	for _, problem := range schema.Problems(err) {
		if problem.Pos.File != "" {
			pos := problem.Pos
			pos.File = c.ui.Path(pos.File)
			c.add(topic, trouble, problem.Summary+" ("+pos.String()+")", problem.Fix)
		} else {
			c.add(topic, trouble, problem.Summary, problem.Fix)
		}
	}
}

func (c *checkup) checkHosts(cfg *schema.Config) {
	found, err := hosts.Select(cfg, c.hostEnv(schema.ThisSystem(), ""))
	c.fail("host", err)
	for _, h := range found {
		c.add("host", fine, h.String(), "")
	}
}

func (c *checkup) checkPath(binDir string) {
	if slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return realPath(dir) == realPath(binDir) }) {
		c.add("PATH", fine, "has "+c.ui.Path(binDir), "")
	} else {
		c.add("PATH", trouble, "lacks "+c.ui.Path(binDir), "Add to your shell's profile:\n  "+activate.PathLine(binDir, c.home))
	}
}

func (c *checkup) checkToolchains(ctx context.Context) {
	names := []string{"go", "cc", "cargo", "node", "npm", "git", "nix"}
	have := make([]string, len(names))
	var lacking []string
	var group errgroup.Group
	for i, name := range names {
		if path, ok := system.Find(name, filepath.SplitList(os.Getenv("PATH"))); ok {
			group.Go(func() error {
				have[i] = strings.TrimSpace(name + " " + system.Version(ctx, path))
				return nil
			})
		} else {
			lacking = append(lacking, name)
		}
	}
	_ = group.Wait() // a tool that tells no version is listed without one
	if have = slices.DeleteFunc(have, func(s string) bool { return s == "" }); len(have) > 0 {
		c.add("tools", fine, strings.Join(have, ", "), "")
	}
	if len(lacking) > 0 {
		c.add("tools", remark, "no "+strings.Join(lacking, ", ")+"; a plugin that needs one says so", "")
	}
	if ok, why := build.Sandboxed(); ok {
		c.add("sandbox", fine, "builds are confined", "")
	} else {
		c.add("sandbox", remark, "builds are not confined: "+why, "")
	}
}

func (c *checkup) checkSecrets(cfg *schema.Config) {
	files, sound := slices.Compact(slices.Sorted(slices.Values(resolve.SecretFiles(cfg)))), 0
	for _, file := range files {
		switch info, err := os.Stat(file); {
		case err != nil: // the plugins' check reports it
		case info.Mode()&0o044 != 0:
			typed := schema.Tilde(file, c.home)
			if strings.ContainsAny(typed, " \t\"'$`\\*?[;&|<>()#!") {
				typed = schema.ShellQuote(file)
			}
			c.add("secrets", trouble, "others can read "+c.ui.Path(file), "Run: chmod 600 "+typed)
		default:
			sound++
		}
	}
	if sound > 0 && sound == len(files) {
		c.add("secrets", fine, ui.Count(sound, "file")+" that only you can read", "")
	}
}

// checkPlugins runs apply's own checks, which cover needs and shadowed commands and skills.
func (c *checkup) checkPlugins(ctx context.Context) error {
	s, in, err := c.begin(ctx, beginOptions{system: schema.ThisSystem(), readOnly: true})
	if err != nil {
		return err
	}
	defer s.close()
	p, err := s.inspect(ctx, in)
	switch {
	case errors.Is(err, web.ErrOffline):
		c.add("plugins", remark, "some are not fetched, so their needs are unchecked", "Run: clawd apply")
	case err != nil:
		return err
	case len(p.change.Repairs) > 0:
		c.add("plugins", trouble, "missing: "+c.ui.Path(p.change.Repairs[0])+andMore(len(p.change.Repairs)-1), "Run: clawd apply")
	case !p.change.Empty():
		c.add("plugins", remark, "what is live differs from the config", "See: clawd status")
	default:
		c.add("plugins", fine, "every need is met, and nothing shadows them", "")
	}
	return nil
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}

func (c *checkup) checkLinks(ctx context.Context, binDir string) error {
	s, err := c.open(ctx, false)
	if err != nil {
		return err
	}
	defer s.close()
	strays, err := s.Strays(binDir)
	for _, path := range strays {
		c.add("links", trouble, c.ui.Path(path)+" leads into clawd's home, but no live generation has it", "If it is not yours, delete it.")
	}
	if err == nil && len(strays) == 0 {
		c.add("links", fine, "none is stray", "")
	}
	return err
}

func (c *checkup) report() error {
	marks := map[string]ui.Styled{fine: ui.Good("✓"), remark: ui.Warn("!"), trouble: ui.Bad("✗")}
	var rows [][]ui.Styled
	problems := 0
	for _, f := range c.findings {
		if f.Level == trouble {
			problems++
		} else if c.ui.Quiet {
			continue
		}
		rows = append(rows, []ui.Styled{marks[f.Level], ui.Bold(f.Topic), ui.Plain(f.Text)})
		for line := range strings.Lines(f.Fix) {
			rows = append(rows, []ui.Styled{ui.Plain(""), ui.Plain(""), ui.Faint(strings.TrimSuffix(line, "\n"))})
		}
	}
	c.ui.Table("  ", rows)
	if _, err := c.ui.Report(c.findings); err != nil {
		return err
	}
	if problems > 0 {
		c.ui.Printf("Found %s.", ui.Count(problems, "problem"))
		return errReported
	}
	c.ui.Donef("No problems found.")
	return nil
}
