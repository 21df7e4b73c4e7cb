package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"clawd/generations/disk"
	"clawd/schema"
)

const (
	maxLogBytes = 32 << 20
	tailBytes   = 8 << 10
	tailLines   = 20
)

// buildLog writes a build's output to its file, and remembers the end.
type buildLog struct {
	builder    *Builder
	name, path string
	file       *os.File

	mu   sync.Mutex
	size int
	tail []byte
}

func (p *plan) openLog(n *node) (*buildLog, error) {
	path := p.opt.Store.LogPath(n.entry)
	var file *os.File
	err := disk.WithParent(path, func() (err error) {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("create the build log: %w", err)
	}
	return &buildLog{builder: p.Builder, name: n.label(), path: path, file: file}, nil
}

// Write never fails: a build does not depend on its log.
func (l *buildLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size < maxLogBytes {
		_, _ = l.file.Write(data)
		if l.size += len(data); l.size >= maxLogBytes {
			fmt.Fprintf(l.file, "\nThe log stops here, at its limit of %d MiB.\n", maxLogBytes>>20)
		}
	}
	l.tail = append(l.tail, data...)
	l.tail = l.tail[max(0, len(l.tail)-tailBytes):]
	if verbose := l.builder.opt.Verbose; verbose != nil {
		l.builder.verbose.Lock()
		defer l.builder.verbose.Unlock()
		_, _ = verbose.Write(data)
	}
	return len(data), nil
}

func (l *buildLog) Close() error { return l.file.Close() }

// explain gives a program's failure the end of the log. An error that already says what is wrong is left as it is.
func (l *buildLog) explain(ctx context.Context, err error, advice ...string) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, new(*schema.Error)):
		return err
	}
	summary := fmt.Sprintf("the build of %s failed", l.name)
	if fetch, ok := errors.AsType[fetchError](err); ok {
		summary, advice = fmt.Sprintf("cannot fetch the dependencies of %s: %s", l.name, fetch.cause), []string{fetch.fix}
	} else if !errors.As(err, new(*exec.ExitError)) {
		summary += ": " + err.Error()
	}
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(l.tail), "?")), "\n")
	return &schema.Error{
		Summary: summary, Err: err,
		Detail: strings.Join(lines[max(0, len(lines)-tailLines):], "\n"),
		Fix:    strings.Join(append(advice, "The whole log is in "+l.path), "\n"),
	}
}
