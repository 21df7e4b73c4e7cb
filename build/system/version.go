package system

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// GoTelemetryDir is the variable that, set to the null device, keeps the go command
// from counting its runs in the user's home and from starting a process to report them.
const GoTelemetryDir = "TEST_TELEMETRY_DIR"

// Version returns the first version number that a program's --version prints, or "".
func Version(ctx context.Context, path string) string {
	arg := "--version"
	if filepath.Base(path) == "go" {
		arg = "version"
	}
	out, _ := Ask(ctx, []string{GoTelemetryDir + "=" + os.DevNull}, path, arg)
	return regexp.MustCompile(`\d+(\.\d+)+`).FindString(out)
}

// Older reports whether version comes before minimum. Missing parts count as zero, and suffixes are ignored.
func Older(version, minimum string) bool {
	return slices.Compare(numbers(version), numbers(minimum)) < 0
}

func numbers(version string) []int {
	version, _, _ = strings.Cut(version, "-")
	parts := make([]int, 3)
	for i, part := range strings.SplitN(version, ".", len(parts)) {
		parts[i], _ = strconv.Atoi(part)
	}
	return parts
}
