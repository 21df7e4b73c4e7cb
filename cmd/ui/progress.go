package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
)

const (
	frameTime = 100 * time.Millisecond // also how long a step may take unseen
	mostLines = 8
)

// progress is the block of lines, one for each busy plugin, below all other output.
type progress struct {
	steps   map[string]step
	drawn   int // lines on the screen
	frame   int
	ticking bool
}

type step struct {
	text  string
	since time.Time
}

// Progress shows what is being done for a plugin; it is a schema.Progress. A
// terminal gets live lines, and a pipe one plain line for each step.
func (u *UI) Progress(plugin, text string) {
	if u.Quiet {
		return
	}
	if !u.err.terminal || u.Verbose {
		if text != "" {
			u.Logf("%s: %s", plugin, text)
		}
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	p := &u.progress
	if text == "" {
		if delete(p.steps, plugin); len(p.steps) == 0 {
			u.eraseProgress()
		}
		return
	}
	if p.steps == nil {
		p.steps = map[string]step{}
	}
	p.steps[plugin] = step{text, time.Now()}
	if !p.ticking {
		p.ticking = true
		time.AfterFunc(frameTime, u.tick)
	}
}

// EndProgress takes the live lines away.
func (u *UI) EndProgress() {
	u.mu.Lock()
	defer u.mu.Unlock()
	clear(u.progress.steps)
	u.eraseProgress()
}

func (u *UI) tick() {
	u.mu.Lock()
	defer u.mu.Unlock()
	p := &u.progress
	if p.ticking = len(p.steps) > 0; !p.ticking {
		return
	}
	time.AfterFunc(frameTime, u.tick)

	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	p.frame = (p.frame + 1) % len(frames)
	names := slices.Sorted(maps.Keys(p.steps))
	shown, widest := names[:min(len(names), mostLines)], 0
	for _, name := range shown {
		widest = max(widest, len(name))
	}
	fit := lipgloss.NewStyle().MaxWidth(u.err.width() - 1) // a line that wraps would not be erased
	var lines []string
	for _, name := range shown {
		s := p.steps[name]
		lines = append(lines, fit.Render(u.err.format("  %s %-*s  %s %s", Warn(string(frames[p.frame])), widest, name, s.text,
			Faint(time.Since(s.since).Truncate(time.Second).String()))))
	}
	if more := len(names) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("    and %d more", more))
	}
	_, _ = u.err.WriteString(p.eraser() + strings.Join(lines, "\n") + "\n")
	p.drawn = len(lines)
}

func (p *progress) eraser() string {
	if p.drawn == 0 {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", p.drawn)
}

func (u *UI) eraseProgress() {
	if p := &u.progress; p.drawn > 0 {
		_, _ = u.err.WriteString(p.eraser())
		p.drawn = 0
	}
}
