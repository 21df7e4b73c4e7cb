package pack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/zlib"
)

// scanner reads a packfile's entries in order. go-git's own checksums each byte
// on its way to the inflater, which makes a large fetch take twice as long.
type scanner struct {
	source   *counter
	r        *bufio.Reader
	idLength int
	inflater io.ReadCloser
	buf      []byte
}

// header starts an entry. base is set for a delta.
type header struct {
	kind           plumbing.ObjectType
	size, position int64
	base           key
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

func newScanner(r io.Reader, idLength int) *scanner {
	source := &counter{Reader: r}
	return &scanner{source: source, r: bufio.NewReaderSize(source, 16<<10), idLength: idLength, buf: make([]byte, 16<<10)}
}

// count reads the start of the file, and returns how many entries follow.
func (s *scanner) count() (uint32, error) {
	var start [12]byte
	if _, err := io.ReadFull(s.r, start[:]); err != nil {
		return 0, err
	}
	if string(start[:8]) != "PACK\x00\x00\x00\x02" {
		return 0, errors.New("it is not a packfile")
	}
	return binary.BigEndian.Uint32(start[8:]), nil
}

func (s *scanner) next() (header, error) {
	h := header{position: s.source.n - int64(s.r.Buffered())}
	first, err := s.r.ReadByte()
	if err != nil {
		return h, err
	}
	h.kind, h.size = plumbing.ObjectType(first>>4&7), int64(first&15)
	if first&0x80 != 0 {
		high, err := binary.ReadUvarint(s.r)
		if err != nil {
			return h, err
		}
		h.size |= int64(min(high, MaxBytes)) << 4 // far past the limit, and no overflow
	}
	switch h.kind {
	case plumbing.OFSDeltaObject:
		back, err := gitbinary.ReadVariableWidthInt(s.r)
		h.base.position = h.position - back
		return h, err
	case plumbing.REFDeltaObject:
		id := make([]byte, s.idLength)
		_, err := io.ReadFull(s.r, id)
		h.base.id = string(id)
		return h, err
	}
	if !h.kind.Valid() || h.kind == 5 {
		return h, errors.New("an object is of no known kind")
	}
	return h, nil
}

// inflate writes the content that follows a header, which must not be longer than size.
func (s *scanner) inflate(w io.Writer, size int64) (err error) {
	if s.inflater == nil {
		s.inflater, err = zlib.NewReader(s.r)
	} else {
		err = s.inflater.(zlib.Resetter).Reset(s.r, nil)
	}
	if err != nil {
		return err
	}
	n, err := io.CopyBuffer(w, io.LimitReader(s.inflater, size+1), s.buf)
	if err == nil && n > size {
		return errors.New("an object is longer than it claims")
	}
	return err
}
