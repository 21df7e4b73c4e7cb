package cmd

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clawd/activate/diff"
	"clawd/cmd/ui"
	"clawd/generations"
)

// described is how many of the newest generations are shown with their changes, each of which costs a read.
const described = 20

type generationReport struct {
	Number  int       `json:"number"`
	Created time.Time `json:"created"`
	Current bool      `json:"current"`
	Config  string    `json:"config"`
}

func (a *app) generationsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "generations",
		Short:   "List the generations",
		Long:    "List the generations, oldest first, with what the newest ones changed.",
		Example: "  clawd generations",
		Args:    cobra.NoArgs,
		RunE:    func(c *cobra.Command, _ []string) error { return a.generations(c.Context()) },
	}
}

// history returns the profile's generations and the live one's number. The session is nil where clawd has never run.
func (a *app) history(ctx context.Context) (s *session, all []*generations.Generation, live int, err error) {
	if !generations.Exists(a.clawdHome()) {
		return nil, nil, 0, nil
	}
	if s, err = a.openProfile(ctx, true); err != nil {
		return nil, nil, 0, err
	}
	current, err := s.profile.Current()
	if current != nil {
		live = current.Number
	}
	if err == nil {
		all, err = s.profile.List()
	}
	return s, all, live, err
}

func (a *app) generations(ctx context.Context) error {
	s, all, live, err := a.history(ctx)
	if s != nil {
		defer s.close()
	}
	if err != nil {
		return err
	}
	reports := make([]generationReport, len(all))
	for i, g := range all {
		reports[i] = generationReport{g.Number, g.Created, g.Number == live, g.ConfigPath}
	}
	if done, err := a.ui.Report(reports); done {
		return err
	}
	if len(all) == 0 {
		a.ui.Donef("There are no generations yet. `clawd apply` makes the first.")
	}
	var rows [][]ui.Styled
	for i, g := range all {
		summary := ""
		if i >= len(all)-described {
			var before *generations.Generation
			if i > 0 {
				before = all[i-1]
			}
			changes, _ := s.compare(before, g) // verify reports a damaged one
			summary = summarize(changes)
		}
		number, state := ui.Plain(strconv.Itoa(g.Number)+" "), ui.Plain("")
		if g.Number == live {
			number, state = ui.Bold(strconv.Itoa(g.Number)+" "), ui.Good("live")
		}
		rows = append(rows, []ui.Styled{number, ui.Plain(g.Created.Local().Format("2006-01-02 15:04")), state, ui.Faint(summary)})
	}
	a.ui.Table("  ", rows)
	return nil
}

func summarize(changes []diff.Change) string {
	const most = 4
	var parts []string
	for _, c := range changes[:min(most, len(changes))] {
		parts = append(parts, map[diff.Kind]string{diff.Added: "+", diff.Changed: "~", diff.Removed: "-"}[c.Kind]+c.Name)
	}
	if len(changes) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(changes)-most))
	}
	return strings.Join(parts, " ")
}
