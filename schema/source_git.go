package schema

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

func (s *Source) parseGit(scheme, rest string) error {
	s.Kind = GitSource
	rest, fragment, _ := strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")
	transport, explicit := strings.CutPrefix(scheme, "git+")
	pasted := scheme == "https" || scheme == "http"
	user, host, _ := strings.Cut(scheme, "@")

	var err error
	switch {
	case scheme == "github" || scheme == "gitlab":
		err = s.parseShorthand(scheme, strings.TrimSpace(rest), query)
	case pasted || slices.Contains([]string{"https", "http", "ssh", "file"}, transport):
		err = s.parseURL(transport+":"+rest, pasted && !explicit)
	case isWord(user) && isWord(host) && rest != "":
		s.URL = s.Raw[:len(user)] + "@" + host + ":" + strings.TrimRight(rest, "/")
		if strings.Trim(rest, "/") == "" || rest[0] == '-' || rest[0] == ':' || strings.Contains(rest, " ") || hasCredentials(s.URL) {
			err = Errorf("%q does not name a repository", s.URL).Fixf("Write it as git@host:owner/repo.git.")
		}
	default:
		err = unknownSource(s.Raw, scheme)
	}
	if err != nil {
		return err
	}
	if fragment != "" && !pasted { // in a pasted URL it is a place on the page
		return Errorf("a source cannot end in #%s", fragment).Fixf("Write ?ref= for a branch or tag, and ?dir= for a folder.")
	}
	if err := s.parseQuery(query, scheme); err != nil {
		return err
	}
	return s.checkGit()
}

func unknownSource(raw, scheme string) error {
	err := Errorf("%q is not a source that clawd knows", raw).Fixf(sourceForms)
	first, _, _ := strings.Cut(raw, "/")
	switch near := Nearest(scheme, []string{"github", "gitlab", "path", "npm", "git+https", "git+ssh", "https"}); {
	case strings.Contains(first, ":") && near != "":
		return err.Fixf("Did you mean %s:?", near)
	case strings.Contains(raw, ":") || first == raw:
	case strings.HasPrefix(raw, "@"):
		return err.Fixf("For the npm package, write npm:%s.", raw)
	case strings.Contains(first, "."):
		return err.Fixf("Write https://%s.", raw)
	default:
		return err.Fixf("Write github:%s for a repository, or ./%[1]s for a folder.", raw)
	}
	return err
}

func (s *Source) parseShorthand(forge, rest, query string) error {
	owner, rest, _ := strings.Cut(strings.TrimRight(rest, "/"), "/")
	repo, ref, _ := strings.Cut(rest, "/")
	owner, _ = url.PathUnescape(owner) // Nix writes a GitLab subgroup as group%2Fsub
	repo = strings.TrimSuffix(repo, ".git")
	if !isRepoPath(owner+"/"+repo) || forge == "github" && strings.Contains(owner, "/") {
		return Errorf("%q does not name an owner and a repository", s.Raw).Fixf("Write %s:owner/repo, and then any /branch.", forge)
	}
	params, _ := url.ParseQuery(query)
	host := strings.ToLower(cmp.Or(params.Get("host"), forge+".com"))
	if name, port, _ := strings.Cut(host, ":"); !isWord(name) || !only(port, digits) {
		return Errorf("%q is not a host name", host).Fixf("Write ?host=git.example.org.")
	}
	s.URL = forgeURL(host, owner+"/"+repo)
	if decoded, err := url.PathUnescape(ref); err == nil {
		ref = decoded
	}
	s.Ref = ref
	return nil
}

func isRepoPath(repo string) bool {
	for part := range strings.SplitSeq(repo, "/") {
		if !isWord(strings.TrimPrefix(part, ".")) || strings.HasSuffix(part, ".git") {
			return false
		}
	}
	return true
}

func forgeURL(host, repo string) string {
	if host == "gitlab.com" {
		repo += ".git" // saves a redirect
	}
	return "https://" + host + "/" + repo
}

func (s *Source) parseURL(address string, pasted bool) error {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" || !strings.HasPrefix(u.Path, "/") || strings.Trim(u.Path, "/") == "" || hasControl(u.Path) ||
		(u.Scheme == "file") != (u.Hostname() == "") || strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-") {
		return Errorf("%q is not the URL of a repository", address).
			Fixf("Write it as https://host/owner/repo, git+ssh://git@host/owner/repo or git+file:///folder.")
	}
	u.Host, u.Path, u.RawPath, u.OmitHost = strings.ToLower(u.Host), strings.TrimRight(u.Path, "/"), "", false
	if pasted {
		if u.Host == "www.github.com" || u.Host == "www.gitlab.com" {
			u.Host = u.Host[len("www."):]
		}
		repo, err := s.parsePage(u.Host, strings.Split(u.Path[1:], "/"))
		if err != nil {
			return err
		}
		u.Path = "/" + repo
		if bare := strings.TrimSuffix(repo, ".git"); u.User == nil && (u.Host == "github.com" || u.Host == "gitlab.com") && isRepoPath(bare) {
			s.URL = forgeURL(u.Host, bare)
			return nil
		}
	}
	s.URL = u.String()
	return nil
}

// parsePage splits the path of a forge's web page into the repository, which it
// returns, and the place in it.
func (s *Source) parsePage(host string, parts []string) (string, error) {
	var page []string
	if dash := slices.Index(parts, "-"); dash > 0 && host != "github.com" {
		parts, page = parts[:dash], parts[dash+1:]
	} else if host == "github.com" && len(parts) > 2 {
		parts, page = parts[:2], parts[2:]
	} else if host != "gitlab.com" {
		for i := 1; i < len(parts)-1 && page == nil; i++ {
			if parts[i] == "tree" || parts[i] == "blob" {
				parts, page = parts[:i], parts[i:]
			} else if i == 2 && parts[i] == "src" && len(parts) > 4 && slices.Contains([]string{"branch", "tag", "commit"}, parts[3]) {
				parts, page = parts[:i], append([]string{"tree"}, parts[4:]...) // Gitea and Forgejo
			}
		}
	}
	repo := strings.Join(parts, "/")
	if slices.Contains(parts, "") || parts[0] == "-" || len(parts) < 2 && (host == "github.com" || host == "gitlab.com") {
		return "", Errorf("%q does not name an owner and a repository", s.Raw).Fixf("Write https://%s/owner/repo.", host)
	}
	switch {
	case len(page) == 0:
	case len(page) > 2 && page[0] == "releases" && page[1] == "tag":
		s.Ref = strings.Join(page[2:], "/")
	case len(page) == 2 && page[0] == "commit":
		s.Rev = page[1]
	case len(page) > 1 && (page[0] == "tree" || page[0] == "blob"):
		place := page[1:]
		if last := place[len(place)-1]; len(place) > 1 && (page[0] == "blob" || strings.EqualFold(last, "SKILL.md")) {
			place = place[:len(place)-1]
		}
		switch {
		case len(place) == 1 || IsRev(strings.ToLower(place[0])):
			s.Ref, s.Dir = place[0], strings.Join(place[1:], "/")
		default:
			s.RefAndDir = strings.Join(place, "/")
		}
	default:
		return "", Errorf("%q is not the page of a repository or of a folder in one", s.Raw).Fixf("Write https://%s/%s.", host, repo)
	}
	return repo, nil
}

func (s *Source) parseQuery(query, scheme string) error {
	if rev := strings.ToLower(s.Ref); IsRev(rev) {
		s.Ref, s.Rev = "", rev
	}
	fields := map[string]*string{"ref": &s.Ref, "rev": &s.Rev, "dir": &s.Dir, "narHash": &s.NarHash}
	for param := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(param, "=")
		value, err := url.PathUnescape(value) // a "+" in a hash or a ref stays one
		field := fields[key]
		switch {
		case param == "", key == "host" && (scheme == "github" || scheme == "gitlab"):
		case slices.Contains([]string{"ref_type", "tab", "plain", "shallow", "allRefs", "lastModified", "revCount"}, key), strings.HasPrefix(key, "utm_"):
		case field == nil:
			return Errorf("the source has an unknown parameter %q", key).Fixf("%s", didYouMean(key, []string{"ref", "rev", "dir", "narHash"}))
		case err != nil || value == "":
			return Errorf("the source's ?%s= has no valid value", key).Fixf("Give it one, with any %% written as %%25.")
		case *field != "" && *field != value, s.RefAndDir != "" && (key == "ref" || key == "dir"):
			return Errorf("the source gives its %s twice", key).Fixf("Keep one of them.")
		default:
			*field = value
		}
	}
	return nil
}

func (s *Source) checkGit() error {
	s.Rev = strings.ToLower(s.Rev)
	if rev := strings.ToLower(s.Ref); IsRev(rev) && (s.Rev == "" || s.Rev == rev) {
		s.Ref, s.Rev = "", rev
	}
	dir, local := LocalPath(cmp.Or(s.Dir, "."))
	refStart, _, _ := strings.Cut(s.RefAndDir, "/")
	switch place, ok := LocalPath(s.RefAndDir); {
	case s.Ref != "" && !isRef(s.Ref):
		return Errorf("%q is not a valid branch or tag", s.Ref).Fixf("Give its name as git shows it.")
	case s.RefAndDir != "" && (!ok || place != s.RefAndDir || !isRef(refStart)):
		return Errorf("%q is not a branch or tag and a folder in it", s.RefAndDir).Fixf("Copy the folder's address again.")
	case s.Rev != "" && !IsRev(s.Rev):
		return Errorf("%q is not a full commit hash", s.Rev).Fixf("Give all 40 digits, or use ?ref= for a branch or tag.")
	case !local:
		return Errorf("folder %q is not inside the repository", s.Dir).Fixf("Give a path relative to the repository's root.")
	case s.NarHash != "" && !isSRI(s.NarHash, "sha256"):
		return Errorf("%q is not a valid narHash", s.NarHash).Fixf(`Give it as Nix prints it: "sha256-" and 44 characters.`)
	}
	if s.Dir = dir; dir == "." {
		s.Dir = ""
	}
	return nil
}

// IsRev reports whether s is a full commit id, SHA-1 or SHA-256, in lower case.
func IsRev(s string) bool { return (len(s) == 40 || len(s) == 64) && only(s, digits+"abcdef") }

// isRef follows git check-ref-format, and also refuses what git could take for an option or a forced refspec.
func isRef(ref string) bool {
	if hasControl(ref) || strings.ContainsAny(ref, ` ~^:?*[\`) || strings.Contains(ref, "..") || strings.Contains(ref, "@{") ||
		strings.IndexAny(ref, "-+") == 0 || strings.HasSuffix(ref, ".") {
		return false
	}
	for part := range strings.SplitSeq(ref, "/") {
		if part == "" || part[0] == '.' || path.Ext(part) == ".lock" {
			return false
		}
	}
	return true
}

func (s Source) gitString() string {
	text := "git+" + s.URL
	github, onGitHub := strings.CutPrefix(s.URL, "https://github.com/")
	gitlab, onGitLab := strings.CutPrefix(s.URL, "https://gitlab.com/")
	gitlab, suffixed := strings.CutSuffix(gitlab, ".git")
	switch {
	case s.RefAndDir != "":
		page := "tree/" + escape(s.RefAndDir)
		if strings.EqualFold(path.Base(page), "SKILL.md") { // a folder of that name
			page += "/SKILL.md"
		}
		if u, err := url.Parse(s.URL); err == nil && u.Host != "github.com" {
			page = "-/" + page
		}
		text = s.URL + "/" + page
	case onGitHub && strings.Count(github, "/") == 1 && isRepoPath(github):
		text = "github:" + github
	case onGitLab && suffixed && strings.Count(gitlab, "/") == 1 && isRepoPath(gitlab):
		text = "gitlab:" + gitlab
	case strings.Contains(s.URL[:max(0, strings.Index(s.URL, ":"))], "@"):
		text = s.URL
	}
	separator := "?"
	for _, param := range [][2]string{{"ref", s.Ref}, {"rev", s.Rev}, {"dir", s.Dir}, {"narHash", s.NarHash}} {
		if param[1] != "" {
			text += separator + param[0] + "=" + escape(param[1])
			separator = "&"
		}
	}
	return text
}

func escape(s string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(s))
}
