package pack

import (
	"bytes"
	"compress/zlib"
	"crypto"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"clawd/schema/testkit"
)

// packed returns one object of a packfile, which claims to have size bytes.
func packed(kind plumbing.ObjectType, size int, base, content []byte) []byte {
	out := bytes.NewBuffer(binary.AppendUvarint([]byte{0x80 | byte(kind)<<4 | byte(size&15)}, uint64(size>>4)))
	out.Write(base)
	z, _ := zlib.NewWriterLevel(out, zlib.HuffmanOnly)
	z.Write(content) //nolint:errcheck // to memory
	z.Close()
	return out.Bytes()
}

func blob(content []byte) []byte { return packed(plumbing.BlobObject, len(content), nil, content) }

func deltaOn(base, instructions []byte) []byte {
	id := plumbing.ComputeHash(plumbing.BlobObject, base)
	return packed(plumbing.REFDeltaObject, len(instructions), id[:], instructions)
}

func read(t *testing.T, count int, objects ...[]byte) (*Pack, error) {
	file := slices.Concat(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(count)), slices.Concat(objects...))
	return Read(t.Context(), bytes.NewReader(file), crypto.SHA1, func() (string, error) { return t.TempDir(), nil })
}

func TestDeltasInAnyOrder(t *testing.T) {
	source := rand.NewChaCha8([32]byte{2})
	random := rand.New(source)
	for range 20 {
		versions := [][]byte{make([]byte, 1+random.IntN(3000))}
		_, _ = source.Read(versions[0])
		objects := [][]byte{blob(versions[0])}
		for range 6 {
			base := versions[random.IntN(len(versions))]
			next := slices.Concat(base[random.IntN(len(base)):], []byte("new"), base[:random.IntN(len(base))])
			versions, objects = append(versions, next), append(objects, deltaOn(base, packfile.DiffDelta(base, next)))
		}
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		p, err := read(t, len(objects), objects...)
		testkit.Must(t, err)
		for i, version := range versions {
			if !p.Has(plumbing.ComputeHash(plumbing.BlobObject, version).String()) {
				t.Errorf("version %d is missing", i)
			}
		}
	}
}

func TestBadPacks(t *testing.T) {
	base := []byte("12345")
	sizes := func(base, result uint64) []byte { return binary.AppendUvarint(binary.AppendUvarint(nil, base), result) }
	for name, c := range map[string]struct {
		object []byte
		want   string
	}{
		"huge object":         {packed(plumbing.BlobObject, 1<<30+1, nil, nil), "limit of 1 GiB"},
		"huge delta":          {deltaOn(base, sizes(5, 1<<40)), "limit of 1 GiB"},
		"negative size":       {deltaOn(base, sizes(5, 1<<63)), "limit of 1 GiB"},
		"endless delta":       {deltaOn(base, append(sizes(5, maxSteps+1), bytes.Repeat([]byte{0x90, 1}, maxSteps+1)...)), "steps"},
		"longer than stated":  {packed(plumbing.BlobObject, 1, nil, make([]byte, 1<<20)), "damaged"},
		"shorter than stated": {packed(plumbing.BlobObject, 9, nil, base), "shorter"},
		"no base":             {deltaOn([]byte("other"), sizes(5, 0)), "no base"},
		"its own base":        {packed(plumbing.OFSDeltaObject, 2, []byte{0}, sizes(5, 0)), "damaged"},
		"wrong base size":     {deltaOn(base, sizes(6, 0)), "does not fit"},
		"copy past the base":  {deltaOn(base, append(sizes(5, 5), 0x91, 1, 5)), "does not fit"},
		"copy past the end":   {deltaOn(base, append(sizes(5, 2), 0x90, 5)), "does not fit"},
		"empty instruction":   {deltaOn(base, append(sizes(5, 2), 0)), "does not fit"},
		"short instructions":  {deltaOn(base, append(sizes(5, 2), 2, 'x')), "does not fit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(t, 2, blob(base), c.object)
			testkit.WantError(t, err, c.want)
		})
	}
	_, err := read(t, 1<<30)
	testkit.WantError(t, err, "limit of 200000 files")
}

func TestSpoolKeepsLittleInMemoryAndNothingByName(t *testing.T) {
	dir := t.TempDir()
	s := spool{tempDir: func() (string, error) { return dir, nil }}
	defer s.close()
	source := rand.NewChaCha8([32]byte{3})
	random := rand.New(source)
	var all []byte
	for range 300 {
		piece := make([]byte, 1+random.IntN(32<<10))
		_, _ = source.Read(piece)
		_, err := s.Write(piece)
		testkit.Must(t, err)
		all = append(all, piece...)

		start := max(0, len(all)-1-random.IntN(100_000))
		got := make([]byte, 1+random.IntN(len(all)-start))
		if _, err := s.ReadAt(got, int64(start)); err != nil || !bytes.Equal(got, all[start:start+len(got)]) || len(s.tail) > spoolMemory {
			t.Fatalf("%d bytes at %d of %d, with %d in memory: %v", len(got), start, len(all), len(s.tail), err)
		}
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the scratch folder is still there")
	}
}
