package cmd

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/xhit/go-str2duration/v2"

	"clawd/cmd/ui"
	"clawd/generations"
)

func (a *app) gcCommand() *cobra.Command {
	var opt generations.GCOptions
	var age string
	c := &cobra.Command{
		Use:   "gc",
		Short: "Remove old generations and free their space",
		Long: `Remove old generations, and whatever in the store only they used. The live
generation of the user and of each project always stays, and so does what a
running process uses. With --older-than, both rules must let a generation go.`,
		Example: "  clawd gc\n  clawd gc --keep 3 --older-than 30d --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) (err error) {
			if opt.Keep < 0 {
				return usagef("--keep cannot be negative")
			}
			if age != "" {
				if opt.OlderThan, err = str2duration.ParseDuration(age); err != nil || opt.OlderThan < 0 {
					return usagef("--older-than takes an age such as 12h, 30d or 2w, not %q", age)
				}
			}
			return a.gc(c.Context(), opt)
		},
	}
	flags := c.Flags()
	flags.IntVar(&opt.Keep, "keep", 10, "keep each profile's newest `n` generations")
	flags.StringVar(&age, "older-than", "", "remove only generations older than this `age`")
	flags.BoolVar(&opt.Caches, "caches", false, "empty the build caches too")
	flags.BoolVarP(&opt.DryRun, "dry-run", "n", false, "show what would be removed")
	return c
}

func (a *app) gc(ctx context.Context, opt generations.GCOptions) error {
	result := &generations.GCResult{Generations: map[string][]int{}}
	if generations.Exists(a.clawdHome()) {
		s, err := a.open(ctx, !opt.DryRun)
		if err != nil {
			return err
		}
		defer s.close()
		if result, err = s.GC(ctx, opt); err != nil {
			return err
		}
	}
	removed := 0
	for _, numbers := range result.Generations {
		removed += len(numbers)
	}
	what, freed := ui.Count(removed, "generation")+" and "+ui.Count(len(result.Entries), "store entry"), size(result.Freed)
	switch {
	case removed+len(result.Entries) == 0 && result.Freed == 0:
		a.ui.Donef("Nothing to remove.")
	case opt.DryRun:
		a.ui.Printf("Would remove %s, and free %s.", what, freed)
	default:
		a.ui.Donef("Removed %s, and freed %s.", what, freed)
	}
	a.printBackups(result.BackedUp, opt.DryRun)
	for _, p := range result.InUse {
		a.ui.Notef("kept what %s (pid %d) still runs from.", p.Command, p.PID)
	}
	result.Entries = orEmpty(result.Entries)
	_, err := a.ui.Report(result)
	return err
}

func size(bytes int64) string { return humanize.Bytes(uint64(max(0, bytes))) }
