package system

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version returns the first version number that a program's --version prints, or "".
func Version(ctx context.Context, path string) string {
	arg := "--version"
	if filepath.Base(path) == "go" {
		arg = "version"
	}
	out, _ := Ask(ctx, nil, path, arg)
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
