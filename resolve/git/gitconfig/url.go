package gitconfig

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Rewrite applies the longest url.<base>.insteadOf that address starts with.
func (c Config) Rewrite(address string) string {
	rewritten, longest := address, -1
	for _, e := range c {
		if e.Section == "url" && e.Name == "insteadof" && len(e.Value) > longest && strings.HasPrefix(address, e.Value) {
			rewritten, longest = e.Subsection+address[len(e.Value):], len(e.Value)
		}
	}
	return rewritten
}

// ForURL returns the values of section.name and section.<url>.name that apply to
// target. As in git, a value is passed over if a closer match came before it, and
// an empty value clears the list.
func (c Config) ForURL(section, name string, target *url.URL) []string {
	var values []string
	var best []int
	for _, e := range c {
		if e.Section != section || e.Name != name {
			continue
		}
		closeness, ok := matchURL(e.Subsection, target)
		if !ok || slices.Compare(closeness, best) < 0 {
			continue
		}
		best, values = closeness, append(values, e.Value)
		if e.Value == "" {
			values = nil
		}
	}
	return values
}

// LastForURL is ForURL for a setting with one value.
func (c Config) LastForURL(section, name string, target *url.URL) string {
	if values := c.ForURL(section, name, target); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func matchURL(pattern string, target *url.URL) (closeness []int, ok bool) {
	if pattern == "" {
		return nil, true
	}
	p, err := url.Parse(pattern)
	if err != nil {
		return nil, false
	}
	labels := func(u *url.URL) string { return strings.ReplaceAll(strings.ToLower(u.Hostname()), ".", "/") }
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	sameHost, _ := path.Match(labels(p), labels(target))
	prefix, user := strings.TrimSuffix(p.Path, "/"), p.User.Username()
	ok = sameHost && p.Scheme == target.Scheme && port(p) == port(target) &&
		strings.HasPrefix(target.Path+"/", prefix+"/") && (user == "" || user == target.User.Username())
	return []int{len(p.Hostname()), len(prefix), len(user)}, ok
}
