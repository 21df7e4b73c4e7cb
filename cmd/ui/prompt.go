package ui

import (
	"bufio"
	"context"
	"strings"

	"golang.org/x/term"
)

// Interactive reports whether there is a person to ask.
func (u *UI) Interactive() bool {
	return !u.JSON && term.IsTerminal(int(u.in.Fd())) && term.IsTerminal(int(u.err.Fd()))
}

// Confirm asks a question whose answer is no unless a person says yes.
func (u *UI) Confirm(ctx context.Context, format string, args ...any) (bool, error) {
	if !u.Interactive() {
		return false, nil
	}
	answer, err := u.ask(ctx, u.err.format(format, args...)+" [y/N] ", func() (string, error) {
		line, _ := bufio.NewReader(u.in).ReadString('\n') // the end of input is a no
		return line, nil
	})
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// AskHidden reads a line without showing it.
func (u *UI) AskHidden(ctx context.Context, format string, args ...any) (string, error) {
	fd := int(u.in.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer u.write(u.err, "\n")
	defer term.Restore(fd, state) //nolint:errcheck // brings the echo back after Ctrl-C; ReadPassword does otherwise
	return u.ask(ctx, u.err.format(format, args...), func() (string, error) {
		line, err := term.ReadPassword(fd)
		return string(line), err
	})
}

func (u *UI) ask(ctx context.Context, prompt string, read func() (string, error)) (string, error) {
	u.EndProgress()
	u.write(u.err, prompt)
	type reply struct {
		text string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		text, err := read()
		replies <- reply{text, err}
	}()
	select {
	case r := <-replies:
		return strings.TrimSpace(r.text), r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
