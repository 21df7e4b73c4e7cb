package schema

import (
	"strconv"
	"strings"
)

// Needs is what must be in place for a plugin to work.
type Needs struct {
	StateDirs   []string `json:"stateDirs"` // relative to the home directory, clean and local
	RequiredEnv []string `json:"requiredEnv"`
	Commands    []string `json:"commands"`
}

// Clean puts needs as a plugin wrote them into their usual form, each once.
// It calls fail for each that is not valid, with its key and index.
func (n *Needs) Clean(fail func(err error, path ...string)) {
	clean := func(key string, list *[]string, check func(string) (string, error)) {
		for i, written := range *list {
			var err error
			if (*list)[i], err = check(strings.TrimSpace(written)); err != nil {
				fail(err, key, strconv.Itoa(i))
			}
		}
		*list = unique(*list)
	}
	clean("stateDirs", &n.StateDirs, CleanStateDir)
	clean("requiredEnv", &n.RequiredEnv, func(name string) (string, error) { return name, CheckEnvName(name) })
	clean("commands", &n.Commands, func(name string) (string, error) { return name, CheckName("command", name) })
}
