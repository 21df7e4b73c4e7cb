package schema

import (
	"regexp"
	"strings"
	"sync"
)

var dotEnvLine = sync.OnceValue(func() *regexp.Regexp {
	quoted := func(q string) string { return `\s*` + q + `(?:\\` + q + `|[^` + q + `])*` + q }
	value := quoted(`'`) + "|" + quoted(`"`) + "|" + quoted("`") + `|[^#\n]+`
	return regexp.MustCompile(`(?m)^\s*(?:export\s+)?([\w.-]+)(?:\s*=\s*?|:\s+?)(` + value + `)?[ \t]*(?:#.*)?$`)
})

// ParseDotEnv reads a .env file as the hosts do: the last value wins, a quoted
// one may span lines, a # ends one that is not quoted, and other lines are ignored.
func ParseDotEnv(text []byte) map[string]string {
	vars := map[string]string{}
	if len(text) == 0 {
		return vars
	}
	for _, match := range dotEnvLine().FindAllStringSubmatch(string(Text(text)), -1) {
		value := strings.TrimSpace(match[2])
		expands := strings.HasPrefix(value, `"`)
		if n := len(value); n > 1 && value[0] == value[n-1] && strings.ContainsAny(value[:1], "'\"`") {
			value = value[1 : n-1]
		}
		if expands {
			value = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value)
		}
		vars[match[1]] = value
	}
	return vars
}
