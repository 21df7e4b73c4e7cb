// Command clawd installs, pins and rolls back plugins for AI agents.
package main

import (
	"os"

	"clawd/cmd"
)

func main() { os.Exit(cmd.Main(os.Args[1:])) }
