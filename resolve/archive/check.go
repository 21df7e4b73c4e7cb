package archive

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"clawd/schema"
)

// listed is an entry as the first reading found it.
type listed struct {
	entry
	sum uint32
}

type listing struct {
	// plan has, for each entry in the archive's order, the paths to write it to:
	// several for the target of hard links, and none for what is left out.
	plan    [][]string
	byName  map[string]int // into plan and found; a hard link counts as its target
	found   []listed
	bytes   int64
	hasExec bool
	buffer  []byte
}

func errTooLarge() error {
	return fmt.Errorf("it unpacks to more than the limit of %d MiB", schema.MaxTreeBytes>>20)
}

// check reads the whole archive and returns where each entry goes.
func check(ctx context.Context, f *os.File, stripRoot bool) (*listing, error) {
	walk, err := open(f)
	if err != nil {
		return nil, err
	}
	l := listing{byName: map[string]int{}, buffer: make([]byte, 32<<10)}
	err = walk(func(e entry, content io.Reader) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return l.add(e, content)
	})
	if err != nil {
		return nil, err
	}
	if stripRoot {
		l.stripRoot()
	}
	return &l, l.checkLinks()
}

func (l *listing) add(e entry, content io.Reader) error {
	if path.IsAbs(e.name) || slices.Contains(strings.Split(e.name, "/"), "..") {
		return fmt.Errorf("the entry %q leaves the archive's folder", e.name)
	}
	if len(e.name) > maxLinkText || len(e.target) > maxLinkText {
		return fmt.Errorf("the entry %.60q has a path longer than %d bytes", e.name, maxLinkText)
	}
	name, index := path.Clean(e.name), len(l.plan)
	e.name = ""
	item := listed{entry: e}
	switch e.kind {
	case special:
		return fmt.Errorf("the entry %q is a device, pipe or other special file", name)
	case hardLink:
		var ok bool
		if index, ok = l.byName[path.Clean(e.target)]; !ok || l.found[index].kind != regular {
			return fmt.Errorf("the hard link %q leads to %q, which is not a file in the archive", name, e.target)
		}
		item = l.found[index]
	}
	if l.bytes += min(item.size, maxStream); l.bytes > schema.MaxTreeBytes {
		return errTooLarge()
	}
	if len(l.plan) >= schema.MaxTreeFiles {
		return fmt.Errorf("it has more than the limit of %d files", schema.MaxTreeFiles)
	}
	if e.kind == regular {
		sum := crc32.NewIEEE()
		if _, err := io.CopyBuffer(sum, content, l.buffer); err != nil {
			return damaged(err)
		}
		item.sum, l.hasExec = sum.Sum32(), l.hasExec || e.exec
	}
	l.plan, l.found = append(l.plan, nil), append(l.found, item)

	earlier, seen := l.byName[name]
	switch {
	case seen && l.found[earlier] != item:
		return fmt.Errorf("it has two different entries named %q", name)
	case name == "." && e.kind != folder:
		return fmt.Errorf("it has an entry without a name")
	case !seen && name != ".":
		l.byName[name] = index
		l.plan[index] = append(l.plan[index], name)
	}
	return nil
}

// stripRoot drops the top folder if it is alone but for what macOS adds beside it.
func (l *listing) stripRoot() {
	root := ""
	for name, index := range l.byName {
		top, _, nested := strings.Cut(name, "/")
		if top == "__MACOSX" || strings.HasPrefix(top, "._") {
			continue
		}
		if root != "" && top != root || !nested && l.found[index].kind != folder {
			return
		}
		root = top
	}
	if root == "" {
		return
	}
	for i, paths := range l.plan {
		l.plan[i] = nil
		for _, name := range paths {
			if rest, ok := strings.CutPrefix(name, root+"/"); ok {
				l.plan[i] = append(l.plan[i], rest)
			}
		}
	}
}

// checkLinks follows each link through the others: "a/.." is not "." where a is a link.
func (l *listing) checkLinks() error {
	links := map[string]string{}
	for i, paths := range l.plan {
		if len(paths) > 0 && l.found[i].kind == symlink {
			links[fold(paths[0])] = fold(l.found[i].target)
		}
	}
	for i, paths := range l.plan {
		if len(paths) > 0 && l.found[i].kind == symlink && !staysInside(links, fold(paths[0])) {
			return fmt.Errorf("the link %q leads to %q, which leaves the archive's folder or never ends", paths[0], l.found[i].target)
		}
	}
	return nil
}

// fold spells a path as the most lenient file system compares it.
func fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFD.String(name))) }

func staysInside(links map[string]string, name string) bool {
	const maxSteps = 8 * schema.MaxTreeDepth
	at, todo := ".", strings.Split(name, "/")
	for steps := 0; len(todo) > 0; steps++ {
		if todo[0] == ".." && at == "." || steps > maxSteps {
			return false
		}
		next := path.Join(at, todo[0])
		todo = todo[1:]
		switch target, isLink := links[next]; {
		case !isLink:
			at = next
		case path.IsAbs(target):
			return false
		default:
			todo = append(strings.Split(target, "/"), todo...)
		}
	}
	return true
}
