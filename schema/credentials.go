package schema

import (
	"strings"
)

// hasCredentials reports whether text has an address with a password or token.
// It works on text that does not parse, since that is what errors quote.
func hasCredentials(text string) bool {
	if !strings.ContainsAny(text, "@?&") {
		return false
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == '"' }) {
		address, query, _ := strings.Cut(word, "?")
		for param := range strings.SplitSeq(query, "&") {
			if key, _, ok := strings.Cut(param, "="); ok && soundsSecret(key) {
				return true
			}
		}
		scheme, rest, isURL := strings.Cut(word, "://")
		if !isURL {
			rest = strings.TrimPrefix(strings.TrimPrefix(address, "github:"), "gitlab:")
		}
		local := !isURL && (strings.HasPrefix(word, "npm:") || strings.HasPrefix(word, "path:"))
		if !local && secretUser(rest, isURL, isURL && strings.Contains(scheme, "http")) {
			return true
		}
	}
	return false
}

// secretUser looks at what comes before the @ of an address. A short user name
// alone is what some forges' clone buttons give, and is no secret.
func secretUser(address string, isURL, web bool) bool {
	authority, _, _ := strings.Cut(address, "/")
	at := strings.LastIndex(authority, "@")
	if at < 0 { // a password may itself have a slash
		_, port, _ := strings.Cut(authority[strings.LastIndex(authority, "]")+1:], ":")
		return isURL && !only(port, digits) && strings.Contains(address, "@")
	}
	user := authority[:at]
	for _, prefix := range []string{"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-"} {
		if strings.HasPrefix(user, prefix) {
			return true
		}
	}
	return strings.Contains(user, ":") || strings.Contains(user, "%3a") || web && len(user) >= 20
}

func soundsSecret(lower string) bool {
	for _, word := range []string{"token", "secret", "passw", "key", "auth", "credential"} {
		if strings.Contains(lower, word) {
			return true
		}
	}
	return false
}
