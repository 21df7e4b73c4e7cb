// Worldclock prints one moment in several time zones.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"
	_ "time/tzdata" // for machines without a zone database
)

func main() {
	if err := run(os.Args[1:], time.Now(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "worldclock:", err)
		os.Exit(1)
	}
}

func run(args []string, now time.Time, out io.Writer) error {
	flags := flag.NewFlagSet("worldclock", flag.ExitOnError)
	at := flags.String("at", "", "the `time`: \"2027-03-15 09:00\", 2027-03-15 or 09:00 (default now)")
	in := flags.String("in", "Local", "the `zone` of that time")
	days := flags.Int("days", 0, "calendar days to add, keeping the time of day")
	add := flags.Duration("add", 0, "elapsed time to add, such as 13h40m")
	flags.SetOutput(out)
	flags.Usage = func() {
		fmt.Fprintln(out, "Usage: worldclock [options] [zone...]")
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return err
	}

	var zones []*time.Location
	for _, name := range append([]string{*in}, flags.Args()...) {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return fmt.Errorf("unknown zone %q: use an IANA name such as Europe/Berlin, after any options", name)
		}
		zones = append(zones, zone)
	}
	moment, err := parse(*at, now.In(zones[0]))
	if err != nil {
		return err
	}
	moment = moment.AddDate(0, 0, *days).Add(*add)

	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, zone := range zones {
		fmt.Fprintf(table, "%s\t%s\n", zone, moment.In(zone).Format("Mon 2006-01-02 15:04 -07:00"))
	}
	return table.Flush()
}

// parse reads a time in now's zone. A time of day alone is today's.
func parse(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return now, nil
	}
	const layout = "2006-01-02 15:04"
	for _, full := range []string{text, text + " 12:00", now.Format("2006-01-02 ") + text} {
		written, err := time.Parse(layout, full)
		if err != nil {
			continue
		}
		moment := time.Date(written.Year(), written.Month(), written.Day(), written.Hour(), written.Minute(), 0, 0, now.Location())
		if moment.Format(layout) != written.Format(layout) {
			return moment, fmt.Errorf("the clocks in %s skip %s", now.Location(), full)
		}
		return moment, nil
	}
	return now, errors.New(`-at takes "2027-03-15 09:00", 2027-03-15 or 09:00`)
}
