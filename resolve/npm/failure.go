package npm

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"clawd/resolve/web"
	"clawd/schema"
)

const (
	checkRegistry  = "Check the network and the registry that `npm config get registry` names, then try again."
	pinAgain       = "Run `clawd lock update` for this plugin to pin it afresh."
	changedPackage = "The registry serves other content than was pinned. Check `npm config get registry`; if you trust the change, run `clawd lock update` for this plugin."
	useRegistry    = "clawd pins only packages from a registry. Ask the plugin's author to publish or bundle that dependency."
	relock         = "The plugin's author must run `npm install` with npm 7 or later and commit the lockfile."
)

// failure is an error as npm reports it.
type failure struct{ Code, Summary, Detail string }

func (f failure) Error() string { return f.Summary }

func hasCode(err error, codes ...string) bool {
	var f failure
	if errors.As(err, &f) {
		for _, code := range codes {
			if strings.HasPrefix(f.Code, code) {
				return true
			}
		}
	}
	return false
}

func (f failure) explain(failing string) error {
	summary, detail, _ := strings.Cut(strings.TrimSpace(web.Redact(f.Summary)), "\n")
	problem := &schema.Error{Summary: failing + ": " + summary, Detail: strings.TrimSpace(detail), Fix: checkRegistry, Err: f}
	switch {
	case hasCode(f, "E404", "ETARGET", "ENOVERSIONS"):
		problem.Fix = "Check the name and version, and that the registry which `npm config get registry` names has them. A private package needs `npm login`."
	case hasCode(f, "E401", "E403", "ENEEDAUTH"):
		problem.Fix = "Run `npm login`, or check the token in your .npmrc."
	case hasCode(f, "ENOTCACHED"):
		problem.Summary, problem.Detail = failing+": it is not in npm's cache", summary
		problem.Fix, problem.Err = "Run once without --offline.", errors.Join(f, web.ErrOffline)
	case hasCode(f, "EINTEGRITY"):
		problem.Fix, problem.Err = changedPackage, errors.Join(f, web.ErrChecksum)
	case hasCode(f, "EALLOW", "EUNSUPPORTEDPROTOCOL") || strings.Contains(f.Summary, "git error"):
		problem.Summary = failing + ": one of them comes from git, a file or a URL"
		problem.Detail, problem.Fix = cmp.Or(strings.TrimSpace(web.Redact(f.Detail)), summary), useRegistry
		problem.Err = errors.Join(f, errUnpinnable)
	case hasCode(f, "EUSAGE"):
		problem.Summary, problem.Fix = failing+": the lockfile does not match package.json", relock
		problem.Detail = strings.Join(lazy(`(?m)^(Invalid|Missing): .*`)().FindAllString(f.Summary, 10), "\n")
	case hasCode(f, "ENOSPC", "EACCES", "EPERM", "EROFS"):
		problem.Fix = "Check that the disk has room, and that you can write to npm's cache."
	}
	return problem
}

// InFolder says which of a source's packages err is about, unless that is its root.
func InFolder(dir string, err error) error {
	if err == nil || path.Clean(dir) == "." {
		return err
	}
	var all []error
	for _, problem := range schema.Problems(err) {
		placed := *problem
		placed.Summary = path.Join(dir, "package.json") + ": " + problem.Summary
		if problem.Pos.File != "" {
			placed.Pos.File = path.Join(dir, problem.Pos.File)
		}
		all = append(all, &placed)
	}
	return errors.Join(all...)
}
