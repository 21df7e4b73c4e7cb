// Package adapter generates clawd.js, the tool file through which ClusterSpace
// loads the plugins of the live generation.
package adapter

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
)

//go:embed clawd.js
var frame string

//go:embed js/*.js
var modules embed.FS

// Generate returns clawd.js for a profile's current link. The file is the same
// for every generation, as it reads the rest when it is loaded.
func Generate(current string) []byte {
	var parts strings.Builder
	entries, _ := modules.ReadDir("js") // embedded files are always there
	for _, entry := range entries {
		source, _ := fs.ReadFile(modules, "js/"+entry.Name())
		fmt.Fprintf(&parts, "\n'./%s'(module, require) {\n%s},\n", entry.Name(), source)
	}
	quoted, _ := json.Marshal(current)
	return []byte(strings.NewReplacer("/* @modules */", parts.String(), "'@current'", string(quoted)).Replace(frame))
}
