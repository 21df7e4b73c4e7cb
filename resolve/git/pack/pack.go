// Package pack turns a git packfile into a file tree, in bounded memory and
// without trusting the sender.
//
// Each object is inflated once, as it arrives, and filed under the id computed
// from its content. Whatever is then found from a commit's id is that commit's.
package pack

import (
	"cmp"
	"context"
	"crypto"
	_ "crypto/sha256" // for repositories in git's newer object format
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/hash"

	"clawd/schema"
)

// The limits on a pack leave room for the trees and deltas of a source that is just within its own.
const (
	MaxBytes   = schema.MaxTreeBytes + schema.MaxTreeBytes/8
	maxObjects = 2*schema.MaxTreeFiles + 2
)

// Pack is a set of objects.
type Pack struct {
	spool   spool
	hash    hash.Hash
	objects map[key]object
	waiting map[key][]delta // by the base that they lack
	steps   int             // that deltas took
}

// key finds an object by its raw id, or else by where it starts in the packfile.
type key struct {
	id       string
	position int64
}

// object is where content lies in the spool.
type object struct {
	kind         plumbing.ObjectType
	offset, size int64
}

// Read takes in a packfile whose objects are named by algorithm. It calls tempDir
// only for a large one. The caller closes the Pack.
func Read(ctx context.Context, r io.Reader, algorithm crypto.Hash, tempDir func() (string, error)) (*Pack, error) {
	p := &Pack{spool: spool{tempDir: tempDir}, hash: hash.New(algorithm), objects: map[key]object{}, waiting: map[key][]delta{}}
	err := p.read(ctx, newScanner(r, algorithm.Size()))
	if err == nil {
		return p, nil
	}
	p.Close()
	if !errors.As(err, new(*schema.Error)) {
		err = cmp.Or(ctx.Err(), p.spool.err, error(damaged("%v", err)))
	}
	return nil, err
}

// Close frees the disk space that the objects take.
func (p *Pack) Close() { p.spool.close() }

func (p *Pack) read(ctx context.Context, scanner *scanner) error {
	count, err := scanner.count()
	if err != nil {
		return err
	}
	if count > maxObjects {
		return tooMany()
	}
	for range count {
		h, err := scanner.next()
		if err != nil {
			return err
		}
		o, id, err := p.store(h.kind, h.size, func(w io.Writer) error { return scanner.inflate(w, h.size) })
		if err != nil {
			return err
		}
		if h.kind.IsDelta() {
			err = p.addDelta(ctx, delta{o, h.position, h.base})
		} else {
			err = p.resolve(ctx, p.add(o, id, h.position))
		}
		if err != nil {
			return err
		}
	}
	if len(p.waiting) > 0 {
		return errors.New("a delta has no base")
	}
	return nil
}

// store spools what content writes, which must be size bytes, and returns its id.
func (p *Pack) store(kind plumbing.ObjectType, size int64, content func(io.Writer) error) (object, string, error) {
	o := object{kind, p.spool.size(), size}
	if size < 0 || size > schema.MaxTreeBytes || o.offset+size > MaxBytes {
		return o, "", TooLarge()
	}
	p.hash.Reset()
	fmt.Fprintf(p.hash, "%s %d\x00", kind, size)
	if err := content(io.MultiWriter(p.hash, &p.spool)); err != nil {
		return o, "", err
	}
	if p.spool.size() != o.offset+size {
		return o, "", errors.New("an object is shorter than it claims")
	}
	return o, string(p.hash.Sum(nil)), nil
}

// add files an object, and returns the deltas that were waiting for it.
func (p *Pack) add(o object, id string, position int64) (ready []delta) {
	for _, k := range []key{{id: id}, {position: position}} {
		p.objects[k] = o
		ready = append(ready, p.waiting[k]...)
		delete(p.waiting, k)
	}
	return ready
}

func (p *Pack) open(o object) *io.SectionReader {
	return io.NewSectionReader(&p.spool, o.offset, o.size)
}

func (p *Pack) bytes(o object) ([]byte, error) {
	data := make([]byte, o.size)
	_, err := p.spool.ReadAt(data, o.offset)
	return data, err
}

const smaller = "Use a smaller repository, or check out only the plugin and give it as a path: source."

// TooLarge is the error for a source past the limit on bytes.
func TooLarge() error {
	return schema.Errorf("it is larger than the limit of %d GiB unpacked", schema.MaxTreeBytes>>30).Fixf(smaller)
}

func tooMany() error {
	return schema.Errorf("it has more than the limit of %d files", schema.MaxTreeFiles).Fixf(smaller)
}

func damaged(format string, args ...any) *schema.Error {
	return schema.Errorf("the server sent damaged data: "+format, args...).
		Fixf("Try again. If it persists, the repository or its mirror needs `git fsck`.")
}
