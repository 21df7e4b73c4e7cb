package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

type transient struct {
	error
	wait time.Duration // what the server asked for, if anything
}

func (t transient) Unwrap() error { return t.error }

// Transient marks err as one that another try may not meet.
func Transient(err error) error {
	if err == nil {
		return nil
	}
	return transient{error: err}
}

// Retry calls try until it succeeds, fails with an error that is not
// [Transient], or has used up its attempts. The error that it returns is never
// transient, so nested calls do not multiply the attempts.
func (c *Client) Retry(ctx context.Context, try func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = c.opt.Backoff, 2
	for attempt := 1; ; attempt++ {
		err := try()
		var t transient
		switch {
		case !errors.As(err, &t):
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case t.wait > c.opt.MaxWait:
			return final{fmt.Errorf("%w, and asks to wait %s", err, t.wait.Round(time.Second))}
		case attempt >= c.opt.Attempts:
			return final{fmt.Errorf("%w (tried %d times)", err, attempt)}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(t.wait, pauses.NextBackOff())):
		}
	}
}

// final answers errors.Is for its cause, but hides that it was transient.
type final struct{ error }

func (f final) Is(target error) bool { return errors.Is(f.error, target) }
