// Refresh-catalog moves the pins of the first-party catalog to what upstream has
// now. Run it from the repository's root; it needs git and npm.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/google/renameio/v2"

	"clawd/generations/tree"
	"clawd/schema"
	"clawd/schema/catalog"
)

func main() {
	file := flag.String("file", "schema/catalog/catalog.json", "the catalog to rewrite")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *file, os.Stdout)
	stop()
	if err != nil {
		for _, problem := range schema.Problems(err) {
			fmt.Fprintln(os.Stderr, "Error:", problem)
		}
		fmt.Fprintln(os.Stderr, "Nothing was changed.")
		os.Exit(1)
	}
}

// run rewrites the file only if every entry can be read at its new pin.
func run(ctx context.Context, file string, out io.Writer) error {
	data, err := schema.ReadFile(file)
	if err != nil {
		return err
	}
	var entries []catalog.Entry
	if err := json.Unmarshal(schema.Text(data), &entries); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	scratch, err := os.MkdirTemp("", "clawd-catalog-")
	if err != nil {
		return err
	}
	defer tree.RemoveAll(scratch) //nolint:errcheck // it is a temporary folder
	r, err := newRefresher(ctx, scratch)
	if err != nil {
		return err
	}
	defer r.Store.Close()

	var problems []error
	for i := range entries {
		e := &entries[i]
		before := describe(e.Pin)
		if err := r.refresh(ctx, e); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", e.Name, err))
		} else if after := describe(e.Pin); after != before {
			fmt.Fprintf(out, "%-12s %s → %s\n", e.Name, before, after)
		} else {
			fmt.Fprintf(out, "%-12s %s\n", e.Name, after)
		}
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	if data, err = json.MarshalIndent(entries, "", "  "); err != nil {
		return err
	}
	return renameio.WriteFile(file, append(data, '\n'), 0o644)
}

func describe(pin schema.Pin) string {
	if pin.NPM != nil {
		return fmt.Sprintf("%.7s with %s@%s", pin.Rev, pin.NPM.Package, pin.NPM.Version)
	}
	return fmt.Sprintf("%.7s", pin.Rev)
}
