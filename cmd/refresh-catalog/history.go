package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// history is the folder of a bare clone.
type history string

func clone(ctx context.Context, url, scratch string) (history, error) {
	dir, err := os.MkdirTemp(scratch, "clone")
	if err != nil {
		return "", err
	}
	_, err = history(dir).git(ctx, "clone", "--bare", "--quiet", "--", url, ".")
	return history(dir), err
}

// lastWith returns the newest commit on the main line in which file has text, or "".
func (h history) lastWith(ctx context.Context, file, text string) (string, error) {
	change, err := h.git(ctx, "log", "-1", "--first-parent", "--no-patch", "--format=%H", "-S"+text, "--", file)
	if err != nil || change == "" {
		return "", err
	}
	// The last change either put the text in, or took it out: perhaps with the whole file.
	if content, err := h.git(ctx, "show", change+":"+file); err == nil && strings.Contains(content, text) {
		return h.git(ctx, "rev-parse", "HEAD")
	}
	return h.git(ctx, "rev-parse", change+"^")
}

func (h history) git(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = string(h), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
