package tree

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"
)

// A node is one file, link or folder on its way into a digest.
type node struct {
	rel    string // "." for the root
	kind   fs.FileMode
	exec   bool
	size   int64
	target string
}

// digest computes a tree's NAR hash and its Index from nodes in NAR order.
type digest struct {
	sha   hash.Hash
	buf   []byte
	depth int // of the folders that are open, the root included
	index Index
	crc   uint32
}

func newDigest() *digest {
	d := &digest{sha: sha256.New()}
	d.words("nix-archive-1")
	return d
}

func (d *digest) words(words ...string) {
	d.buf = d.buf[:0]
	for _, word := range words {
		d.buf = binary.LittleEndian.AppendUint64(d.buf, uint64(len(word)))
		d.buf = append(d.buf, word...)
		d.buf = append(d.buf, make([]byte, -len(word)&7)...)
	}
	d.sha.Write(d.buf)
}

// begin starts a node that lies depth folders down. A file's content follows through Write.
func (d *digest) begin(n node, name string, depth int) {
	for ; d.depth > depth; d.depth-- {
		d.words(")", ")")
	}
	if depth > 0 {
		d.words("entry", "(", "name", name, "node")
	}
	d.crc = n.seed()
	switch n.kind {
	case fs.ModeDir:
		d.words("(", "type", "directory")
		d.depth++
	case fs.ModeSymlink:
		d.words("(", "type", "symlink", "target", n.target)
	default:
		d.words("(", "type", "regular")
		if n.exec {
			d.words("executable", "")
		}
		d.words("contents")
		d.sha.Write(binary.LittleEndian.AppendUint64(d.buf[:0], uint64(n.size)))
	}
}

func (d *digest) Write(content []byte) (int, error) {
	d.crc = crc32.Update(d.crc, crc32.IEEETable, content)
	return d.sha.Write(content)
}

func (d *digest) end(n node) {
	d.index = d.index.add(n.rel, d.crc)
	if n.kind == fs.ModeDir {
		return
	}
	d.sha.Write(make([]byte, -n.size&7))
	d.words(")")
	if d.depth > 0 {
		d.words(")")
	}
}

// sum ends the digest.
func (d *digest) sum() Sum {
	for ; d.depth > 1; d.depth-- {
		d.words(")", ")")
	}
	if d.depth == 1 {
		d.words(")")
	}
	return Sum{"sha256-" + base64.StdEncoding.EncodeToString(d.sha.Sum(nil)), d.index}
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// pour copies up to limit bytes through a shared buffer.
func pour(w io.Writer, r io.Reader, limit int64) (int64, error) {
	buf := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buf)
	return io.CopyBuffer(w, io.LimitReader(r, limit), buf[:])
}
