package git

import (
	"crypto"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"clawd/resolve/git/pack"
	"clawd/schema"
)

const maxRefs = 500_000

type ref struct {
	name, commit string
	tip          string // what the ref holds: the commit, or a tag of it
}

// greeting is what a server says first.
type greeting struct {
	v2           bool
	capabilities []string
	refs         []ref // version 0 lists them all, asked or not
}

// session is one request to a server, and the answer.
type session struct {
	*greeting
	send func(request []byte) (*packets, error)
}

func readGreeting(p *packets) (*greeting, error) {
	g, isHeader := &greeting{}, false
	err := p.section(func(line string) (err error) {
		switch {
		case strings.HasPrefix(line, "# service="):
			isHeader = true
		case line == "version 2":
			g.v2 = true
		case line == "version 1", strings.HasPrefix(line, "shallow "):
		case len(g.capabilities) > 1000:
			return errNotGit
		case g.v2:
			g.capabilities = append(g.capabilities, line)
		default:
			line, capabilities, _ := strings.Cut(line, "\x00")
			g.capabilities = append(g.capabilities, strings.Fields(capabilities)...)
			g.refs, err = appendRef(g.refs, line)
		}
		return err
	})
	if err == nil && isHeader {
		return readGreeting(p)
	}
	return g, err
}

// appendRef reads a line of either version's listing. An annotated tag stands for its commit.
func appendRef(refs []ref, line string) ([]ref, error) {
	fields := strings.Split(line, " ")
	if len(fields) < 2 || len(refs) >= maxRefs {
		return nil, errNotGit
	}
	r := ref{name: fields[1], commit: fields[0], tip: fields[0]}
	for _, attribute := range fields[2:] {
		if commit, ok := strings.CutPrefix(attribute, "peeled:"); ok {
			r.commit = commit
		}
	}
	if !schema.IsRev(r.commit) || !schema.IsRev(r.tip) {
		return nil, errNotGit
	}
	tag, peeled := strings.CutSuffix(r.name, "^{}")
	if !peeled {
		return append(refs, r), nil
	}
	if last := len(refs) - 1; last >= 0 && refs[last].name == tag {
		refs[last].commit = r.commit
	}
	return refs, nil
}

func (g *greeting) offers(capability string) bool { return slices.Contains(g.capabilities, capability) }

// shallow reports whether the server can leave out history.
func (g *greeting) shallow() bool {
	return slices.ContainsFunc(g.capabilities, func(c string) bool {
		return slices.Contains(strings.Fields(strings.TrimPrefix(c, "fetch=")), "shallow")
	})
}

const sha256Format = "object-format=sha256"

func (s *session) ask(lines ...string) (*packets, error) {
	request, err := encode(lines...)
	if err != nil {
		return nil, err
	}
	return s.send(request)
}

func (s *session) command(name string, arguments []string) (*packets, error) {
	lines := []string{"command=" + name}
	if s.offers(sha256Format) {
		lines = append(lines, sha256Format)
	}
	return s.ask(slices.Concat(lines, []string{delimiter}, arguments, []string{flush})...)
}

// list returns the refs that start with one of the prefixes.
func (s *session) list(prefixes []string) ([]ref, error) {
	refs := slices.Clone(s.refs)
	if s.v2 {
		arguments := []string{"peel"}
		for _, prefix := range prefixes {
			arguments = append(arguments, "ref-prefix "+prefix)
		}
		answer, err := s.command("ls-refs", arguments)
		if err != nil {
			return nil, err
		}
		err = answer.section(func(line string) (err error) {
			refs, err = appendRef(refs, line)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(refs, func(r ref) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(r.name, prefix) })
	}), nil
}

// errNoCommit is git's own answer in version 2, where it serves any object that it has.
var errNoCommit = errors.New("no such commit")

// fetch asks for commits with depth levels of history, or all of it for 0, and
// hands the packfile to read. It reports whether history was left out.
func (s *session) fetch(commits []string, depth int, read func(io.Reader) error) (cut bool, err error) {
	answer, err := s.want(commits, depth)
	for marker := ""; err == nil && marker != "packfile" && marker != "NAK"; {
		var payload []byte
		payload, err = answer.next()
		marker, _, _ = strings.Cut(strings.TrimSpace(string(payload)), " ")
		cut = cut || marker == "shallow"
	}
	var refused refusal
	switch {
	case errors.As(err, &refused) && s.v2 && strings.Contains(string(refused), "not our ref"):
		return false, errNoCommit
	case errors.As(err, &refused):
		return false, unwanted{refused}
	case err != nil:
		return false, err
	}
	answer.left = pack.MaxBytes
	data := &packData{packets: answer}
	if err = read(data); err == nil {
		_, err = io.Copy(io.Discard, data)
	}
	if data.err != nil && !errors.Is(data.err, io.EOF) {
		err = data.err
	}
	return cut, err
}

// unwanted is the refusal of a request for a commit, which may yet be found in a branch's history.
type unwanted struct{ error }

func (u unwanted) Unwrap() error { return u.error }

func (s *session) want(commits []string, depth int) (*packets, error) {
	var lines []string
	for _, commit := range commits {
		lines = append(lines, "want "+commit)
	}
	if depth > 0 && s.shallow() {
		lines = append(lines, "deepen "+strconv.Itoa(depth))
	}
	if s.v2 {
		return s.command("fetch", append(lines, "ofs-delta", "no-progress", "done"))
	}
	// There is nothing to acknowledge, but some servers insist on multi_ack.
	for _, capability := range []string{"multi_ack_detailed", "side-band-64k", "ofs-delta", "no-progress", "shallow", sha256Format} {
		if s.offers(capability) {
			lines[0] += " " + capability
		}
	}
	if !s.offers("side-band-64k") {
		return nil, schema.Errorf("the server is too old: it lacks side-band-64k").Fixf("Mirror the repository on a newer one.")
	}
	return s.ask(append(lines, flush, "done")...)
}

func algorithm(rev string) crypto.Hash {
	if len(rev) == 64 {
		return crypto.SHA256
	}
	return crypto.SHA1
}
