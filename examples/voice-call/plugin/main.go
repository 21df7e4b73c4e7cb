// Voicecall shows the shape of a plugin with a backend: a short-lived command
// that starts its own server and talks to it. The calls are simulated.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

var version = "dev" // set by flake.nix

const usage = `Usage:
  voicecall init --to NUMBER --message TEXT
  voicecall continue --call-id ID --message TEXT
  voicecall status [--call-id ID]
  voicecall end --call-id ID
  voicecall stop`

type request struct{ Verb, To, CallID, Message string }

type response struct {
	Result any
	Error  string
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "voicecall:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 || args[0] == "--help" || args[0] == "-h" {
		fmt.Println(usage)
		return nil
	}
	req := request{Verb: args[0]}
	flags := flag.NewFlagSet("voicecall", flag.ExitOnError)
	flags.StringVar(&req.To, "to", "", "the number to call")
	flags.StringVar(&req.CallID, "call-id", "", "the id that init printed")
	flags.StringVar(&req.Message, "message", "", "what to say")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}

	// Both sides work in the state dir, since a socket's whole path must fit in about 100 bytes.
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	if err := os.Chdir(filepath.Join(home, ".config", "voice-call")); err != nil {
		return fmt.Errorf("%w; clawd apply creates it", err)
	}

	switch req.Verb {
	case "serve":
		return serve()
	case "init", "continue", "status", "end", "stop":
		res, err := send(req)
		if err != nil {
			return err
		} else if res.Error != "" {
			return errors.New(res.Error)
		}
		return json.NewEncoder(os.Stdout).Encode(res.Result)
	}
	return fmt.Errorf("unknown command %q\n%s", req.Verb, usage)
}
