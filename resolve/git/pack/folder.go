package pack

import (
	"bufio"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"clawd/schema"
)

const (
	maxName  = 255
	typeBits = 0o170000
)

// folder is a parsed tree object, with the totals of all that it unpacks to.
type folder struct {
	entries      []entry // in NAR order
	count, depth int
	bytes        int64
}

type entry struct {
	name   string
	mode   filemode.FileMode
	blob   object
	folder *folder
}

// loader parses each tree once however often it is used, so a small pack that
// would unpack to billions of files is refused before one is written.
type loader struct {
	*Pack
	folders map[string]*folder
	entries int
	reader  *bufio.Reader
}

func (p *Pack) find(id string, kind plumbing.ObjectType) (object, error) {
	o, ok := p.objects[key{id: id}]
	if !ok || o.kind != kind {
		return o, damaged("%s %x is missing, or other content came in its place", kind, id)
	}
	return o, nil
}

// Has reports whether the pack holds the object with this hexadecimal id.
func (p *Pack) Has(rev string) bool {
	_, ok := p.objects[key{id: unhex(rev)}]
	return ok
}

func unhex(rev string) string {
	id, _ := hex.DecodeString(rev) // a malformed id names no object
	return string(id)
}

// root loads the tree of a commit.
func (p *Pack) root(rev string) (*folder, error) {
	l := loader{Pack: p, folders: map[string]*folder{}, reader: bufio.NewReader(nil)}
	o, ok := p.objects[key{id: unhex(rev)}]
	if !ok {
		return nil, damaged("commit %s is missing, or other content came in its place", rev)
	}
	l.reader.Reset(p.open(o))
	line, _ := l.reader.ReadSlice('\n') // a failure shows as a missing tree
	_, target, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
	switch o.kind {
	case plumbing.CommitObject:
		return l.load(unhex(target), 0)
	case plumbing.TagObject:
		return nil, schema.Errorf("%s is a tag, not a commit", rev).Fixf("Use what it points to: ?rev=%s", target)
	}
	return nil, schema.Errorf("%s is a %s, not a commit", rev, o.kind).Fixf("Give a commit's id, as `git rev-parse HEAD` prints it.")
}

func (l *loader) load(id string, depth int) (*folder, error) {
	f := l.folders[id]
	if depth > schema.MaxTreeDepth || f != nil && depth+f.depth > schema.MaxTreeDepth {
		return nil, schema.Errorf("its folders are nested deeper than the limit of %d", schema.MaxTreeDepth).Fixf(smaller)
	}
	if f != nil {
		return f, nil
	}
	entries, ids, err := l.parse(id)
	if err != nil {
		return nil, err
	}
	f = &folder{entries: entries, count: len(entries)}
	for i := range entries {
		switch e := &entries[i]; e.mode {
		case filemode.Submodule:
		case filemode.Dir:
			if e.folder, err = l.load(ids[i], depth+1); err != nil {
				return nil, err
			}
			f.count, f.bytes, f.depth = f.count+e.folder.count, f.bytes+e.folder.bytes, max(f.depth, e.folder.depth+1)
		default:
			if e.blob, err = l.find(ids[i], plumbing.BlobObject); err != nil {
				return nil, err
			}
			f.bytes += e.blob.size
		}
	}
	switch {
	case f.count > schema.MaxTreeFiles:
		return nil, tooMany()
	case f.bytes > schema.MaxTreeBytes:
		return nil, TooLarge()
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].name == entries[i-1].name {
			return nil, malformed("a folder holds %q twice", entries[i].name)
		}
	}
	l.folders[id] = f
	return f, nil
}

// parse returns a tree's entries, and beside each the id of its object.
func (l *loader) parse(id string) (entries []entry, ids []string, err error) {
	o, err := l.find(id, plumbing.TreeObject)
	if err != nil {
		return nil, nil, err
	}
	l.reader.Reset(l.open(o))
	child := make([]byte, len(id))
	for {
		line, err := l.reader.ReadSlice(0)
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return entries, ids, nil
		}
		octal, name, _ := strings.Cut(strings.TrimSuffix(string(line), "\x00"), " ")
		if err == nil {
			_, err = io.ReadFull(l.reader, child)
		}
		mode := parseMode(octal)
		switch l.entries++; {
		case l.entries > schema.MaxTreeFiles:
			return nil, nil, tooMany()
		case len(name) > maxName:
			return nil, nil, malformed("a name is longer than %d bytes", maxName)
		case err != nil || mode == filemode.Empty:
			return nil, nil, malformed("tree %x cannot be read", id)
		case name == "" || name == "." || name == ".." || strings.Contains(name, "/"):
			return nil, nil, malformed("%q is not a file name", name)
		}
		entries, ids = append(entries, entry{name: name, mode: mode}), append(ids, string(child))
	}
}

// parseMode also takes the permissions and the leading zero that old tools wrote.
func parseMode(octal string) filemode.FileMode {
	n, err := strconv.ParseUint(octal, 8, 16)
	switch mode := filemode.FileMode(n & typeBits); {
	case err != nil || len(octal) > 7:
	case mode == filemode.Dir, mode == filemode.Symlink, mode == filemode.Submodule:
		return mode
	case mode == filemode.Regular&typeBits && n&0o100 != 0:
		return filemode.Executable
	case mode == filemode.Regular&typeBits:
		return filemode.Regular
	}
	return filemode.Empty
}

func malformed(format string, args ...any) error {
	return schema.Errorf("its tree is malformed: "+format, args...).
		Fixf("Git does not make such a commit by itself. Pin another, and tell the repository's owner.")
}
