package pack

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"clawd/schema"
)

// Instructions of one byte each compress to almost nothing, so their number is bounded too.
const (
	maxSteps  = 16 << 20
	seekSteps = 8 // the weight of one that may read from the disk
)

var errBadDelta = errors.New("a delta does not fit its base")

// delta is an object given as instructions to copy from another.
type delta struct {
	instructions object
	position     int64
	base         key
}

func (p *Pack) addDelta(ctx context.Context, d delta) error {
	if _, ok := p.objects[d.base]; !ok {
		p.waiting[d.base] = append(p.waiting[d.base], d)
		return nil
	}
	return p.resolve(ctx, []delta{d})
}

// resolve applies deltas whose bases are known, and those that wait for their results.
func (p *Pack) resolve(ctx context.Context, ready []delta) error {
	for ; len(ready) > 0; ready = ready[1:] {
		o, id, err := p.apply(ready[0])
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		ready = append(ready, p.add(o, id, ready[0].position)...)
	}
	return nil
}

// apply streams the result. go-git's version holds the base in memory, or reads
// it again from the start for each step back.
func (p *Pack) apply(d delta) (object, string, error) {
	base := p.objects[d.base]
	instructions := bufio.NewReader(p.open(d.instructions))
	baseSize, err1 := binary.ReadUvarint(instructions)
	size, err2 := binary.ReadUvarint(instructions)
	if err1 != nil || err2 != nil || baseSize != uint64(base.size) {
		return object{}, "", errBadDelta
	}
	return p.store(base.kind, int64(size), func(w io.Writer) error {
		var source io.ReaderAt = p.open(base)
		weight := seekSteps
		if baseSize <= min(spoolMemory, 4*size) {
			data, err := p.bytes(base)
			if err != nil {
				return err
			}
			source, weight = bytes.NewReader(data), 1
		}
		buffer := make([]byte, min(size, 32<<10))
		for left := int64(size); left > 0; {
			piece, length, err := nextPiece(instructions, source)
			if err != nil || length == 0 || length > left {
				return errBadDelta
			}
			if p.steps += weight; p.steps > maxSteps {
				return schema.Errorf("its deltas take more than the limit of %d steps", maxSteps).Fixf(smaller)
			}
			if n, err := io.CopyBuffer(w, piece, buffer); n != length {
				return cmp.Or(err, errBadDelta)
			}
			left -= length
		}
		return nil
	})
}

// nextPiece decodes one instruction: either bytes to insert, or a range of the base.
func nextPiece(instructions *bufio.Reader, base io.ReaderAt) (piece io.Reader, length int64, err error) {
	op, err := instructions.ReadByte()
	if err != nil || op&0x80 == 0 {
		return io.LimitReader(instructions, int64(op)), int64(op), err
	}
	var fields [8]byte // the offset in four bytes and the length in three; op says which are present
	for i := range 7 {
		if op&(1<<i) != 0 {
			if fields[i], err = instructions.ReadByte(); err != nil {
				return nil, 0, err
			}
		}
	}
	length = cmp.Or(int64(binary.LittleEndian.Uint32(fields[4:])), 0x10000)
	return io.NewSectionReader(base, int64(binary.LittleEndian.Uint32(fields[:4])), length), length, nil
}
