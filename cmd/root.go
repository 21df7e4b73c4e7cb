// Package cmd is clawd's command line: one file for each verb, over the pipeline in pipeline.go.
package cmd

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"clawd/build/sandbox"
	"clawd/cmd/ui"
	"clawd/generations"
	"clawd/schema"
)

// The exit codes.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// app is what every command shares: the terminal, the home directory and the global flags.
type app struct {
	ui         *ui.UI
	home       string
	configFlag string
	started    time.Time
	running    bool // the arguments have been accepted
}

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{schema.Errorf(format, args...)} }

// noSubcommand is cobra.NoArgs for a command that has subcommands, one of which may have been meant.
func noSubcommand(c *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range c.Commands() {
		names = append(names, sub.Name())
	}
	err := schema.Errorf("unknown command %q for %q", args[0], c.CommandPath())
	if near := schema.Nearest(args[0], names); near != "" {
		return err.Fixf("Did you mean %q?", near)
	}
	return err
}

// unchangedError is a failure after which everything is as it was.
type unchangedError struct{ error }

func (e unchangedError) Unwrap() error { return e.error }

func unchanged(err error) error {
	if err == nil || errors.Is(err, generations.ErrUnsynced) {
		return err
	}
	return unchangedError{err}
}

// errReported fails a command that has printed why.
var errReported = errors.New("failed")

// Main runs clawd and returns its exit code.
func Main(args []string) int {
	sandbox.Main()
	delayCollection()
	a := newApp()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	root := a.root()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	a.ui.EndProgress()
	switch {
	case err == nil:
		return 0
	case !a.running || errors.As(err, new(usageError)):
		a.ui.Error(err)
		a.ui.Logf("Usage: %s", command.UseLine())
		a.ui.Logf("For more, run `%s --help`.", command.CommandPath())
		return exitUsage
	case ctx.Err() != nil:
		a.ui.Logf("Interrupted.")
		a.sayUnchanged(err)
		return exitInterrupted
	}
	a.fail(err)
	return exitFailure
}

func (a *app) fail(err error) {
	if !errors.Is(err, errReported) {
		a.ui.Error(err)
		a.sayUnchanged(err)
	}
}

func (a *app) sayUnchanged(err error) {
	if errors.As(err, new(unchangedError)) {
		a.ui.Logf("Nothing was changed.")
	}
}

func newApp() *app {
	home, _ := os.UserHomeDir() // root refuses to go on without one
	return &app{ui: ui.New(home, os.Getenv), home: home, started: time.Now()}
}

// Root returns the tree of commands, for generating the reference.
func Root() *cobra.Command { return newApp().root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "clawd",
		Short: "Install, pin and roll back plugins for AI agents",
		Long: `clawd installs plugins for AI agents: a command-line tool, the skills that
teach the agent to use it, and what it needs. It pins each one in a lockfile
and switches the agent to a new set in one step that can be undone.`,
		Example: `  clawd add github:joshp123/padel-cli
  clawd lock update && clawd apply
  clawd rollback`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error {
			if err := c.ValidateFlagGroups(); err != nil {
				return err
			}
			a.running = true
			return a.checkHome()
		},
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.configFlag, "config", "c", "", "the config `file`, or its folder")
	flags.BoolVar(&a.ui.JSON, "json", false, "print the result as JSON")
	flags.BoolVarP(&a.ui.Quiet, "quiet", "q", false, "print only errors and what was asked for")
	flags.BoolVarP(&a.ui.Verbose, "verbose", "v", false, "show each step, and the builds' output")
	root.MarkFlagsMutuallyExclusive("quiet", "verbose")
	_ = root.MarkPersistentFlagFilename("config", "hcl") // the flag is defined above

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Edit the list:", []*cobra.Command{a.initCommand(), a.addCommand("add"), a.removeCommand(), a.enableCommand(true), a.enableCommand(false), a.pluginsCommand()}},
		{"Switch:", []*cobra.Command{a.applyCommand(), a.lockCommand(), a.rollbackCommand()}},
		{"Look:", []*cobra.Command{a.listCommand(), a.infoCommand(), a.statusCommand(), a.generationsCommand(), a.diffCommand()}},
		{"Write a plugin:", []*cobra.Command{a.newCommand(), a.checkCommand()}},
		{"Upkeep:", []*cobra.Command{a.doctorCommand(), a.verifyCommand(), a.gcCommand(), a.uninstallCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, c := range group.commands {
			c.GroupID = group.title
			root.AddCommand(c)
		}
	}
	return root
}
