// Command bench runs clawd and Nix side by side on the same generated plugins
// over loopback git, and prints Markdown tables. It needs git, Go and Nix; with
// -wide it times clawd alone on inputs of other shapes and sizes, and needs Node too.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"clawd/generations/tree"
	"clawd/resolve/git/gittest"
)

// bench is one run of the benchmark.
type bench struct {
	dir    string
	clawd  string
	server *gittest.Server
	runs   int
	only   *regexp.Regexp
}

// failure ends the run from any depth, through the clean-up in run.
type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == meterFlag {
		os.Exit(meter(os.Args[2:]))
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	plugins := flag.Int("plugins", 100, "how many plugins the comparison installs")
	runs := flag.Int("runs", 7, "how often each slow job is timed; quick ones run five times as often")
	only := flag.String("only", "", "time only the rows that match this `regexp`")
	wide := flag.Bool("wide", false, "time other shapes and sizes in place of the comparison")
	keep := flag.Bool("keep", false, "keep the scratch folder")
	flag.Parse()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()

	b := &bench{dir: get(os.MkdirTemp("", "clawd-bench-")), runs: *runs, only: get(regexp.Compile("(?i)" + *only))}
	if *keep {
		log.Print("scratch folder: ", b.dir)
	} else {
		defer tree.RemoveAll(b.dir) //nolint:errcheck // it is in the system's temporary folder
	}
	b.clawd = filepath.Join(b.dir, "clawd")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.clawd, "clawd/cmd/clawd")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
	output(build)
	b.server = get(gittest.Start(filepath.Join(b.dir, "git")))
	defer b.server.Close()

	fmt.Printf("%s/%s, %d cores%s; %s; %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processor(), runtime.Version(), output(exec.Command("git", "--version")))
	if *wide {
		fmt.Print("\n\n")
		b.wide()
		return nil
	}
	fmt.Printf("; %s\n\n", output(exec.Command("nix", "--version")))
	b.compare(*plugins)
	b.floors()
	return nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		return " (" + string(m[1]) + ")"
	}
	return ""
}

// output runs a command that is not timed.
func output(cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		must(fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
	}
	return strings.TrimSpace(string(out))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func header(cells ...string) {
	row(cells...)
	fmt.Println("|---" + strings.Repeat("|--:", len(cells)-1) + "|")
}
