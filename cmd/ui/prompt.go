package ui

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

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

// AskHidden reads a value without showing it. A paste of several lines is one value.
func (u *UI) AskHidden(ctx context.Context, format string, args ...any) (string, error) {
	fd := int(u.in.Fd())
	state, err := term.MakeRaw(fd) // before the prompt shows, so that no early key is echoed
	if err != nil {
		return "", err
	}
	defer u.write(u.err, "\n")
	defer term.Restore(fd, state) //nolint:errcheck // the terminal may be gone
	if u.err.terminal {
		u.write(u.err, markPastes)
		defer u.write(u.err, unmarkPastes)
	}
	return u.ask(ctx, u.err.format(format, args...), func() (string, error) {
		value, err := readHidden(bufio.NewReader(u.in))
		if errors.Is(err, context.Canceled) { // in raw mode Ctrl-C is only a key
			if err = syscall.Kill(os.Getpid(), syscall.SIGINT); err == nil {
				<-ctx.Done()
				err = ctx.Err()
			}
		}
		return value, err
	})
}

// A terminal's bracketed paste mode, and the marks that it then puts around a paste.
const (
	markPastes, unmarkPastes = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd     = "\x1b[200~", "\x1b[201~"
)

// readHidden reads keys up to Enter. term.ReadPassword would cut a long token at the
// terminal's line limit, and leave all but the first line of a pasted key for the shell to run.
func readHidden(keys *bufio.Reader) (string, error) {
	const ctrlC, ctrlD, ctrlU, backspace, del = 0x03, 0x04, 0x15, 0x08, 0x7f
	var typed []byte
	for pasting := false; ; {
		key, err := keys.ReadByte()
		switch enter := key == '\r' || key == '\n'; {
		case err != nil:
			return "", err
		case key == ctrlC:
			return "", context.Canceled
		case key == ctrlD, enter && !pasting && keys.Buffered() == 0:
			return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(typed)), nil
		case key == ctrlU:
			typed = nil
		case key == backspace, key == del:
			_, size := utf8.DecodeLastRune(typed)
			typed = typed[:len(typed)-size]
		default:
			typed = append(typed, key)
			if rest, ok := bytes.CutSuffix(typed, []byte(pasteStart)); ok {
				typed, pasting = rest, true
			} else if rest, ok := bytes.CutSuffix(typed, []byte(pasteEnd)); ok {
				typed, pasting = rest, false
			}
		}
	}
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
