package tree

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
)

// An Index has eight bytes for each path of a tree: a checksum of the path and
// one of what is there. The NAR hash decides whether a tree has changed; the
// index only tells where.
type Index []byte

func (x Index) add(rel string, crc uint32) Index {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(x, crc32.ChecksumIEEE([]byte(rel))), crc)
}

// seed starts a node's checksum from all that is not a file's content.
func (n node) seed() uint32 {
	seed := uint32(n.kind)
	if n.exec {
		seed++
	}
	return crc32.Update(seed, crc32.IEEETable, []byte(n.target))
}

// Difference is how a tree on the disk departs from its Index.
type Difference struct {
	Foreign []string // the topmost paths that were added
	Changed []string // the topmost paths that hold something else now
	Lost    int      // how many paths are gone
}

// Compare reads the tree at root.
func (x Index) Compare(root string) (Difference, error) {
	known := make(map[uint32][]uint32, len(x)/8)
	for rest := x; len(rest) >= 8; rest = rest[8:] {
		key := binary.BigEndian.Uint32(rest)
		known[key] = append(known[key], binary.BigEndian.Uint32(rest[4:]))
	}
	diff := Difference{Lost: len(x) / 8}
	err := walk(root, func(file string, n node, _ int) error {
		sums, ok := known[crc32.ChecksumIEEE([]byte(n.rel))]
		if !ok {
			diff.Foreign = append(diff.Foreign, n.rel)
			return fs.SkipDir
		}
		diff.Lost--
		crc := checksum(n.seed())
		if err := n.content(file, &crc); err != nil {
			return err
		}
		for _, sum := range sums {
			if sum == uint32(crc) {
				return nil
			}
		}
		diff.Changed = append(diff.Changed, n.rel)
		return fs.SkipDir
	})
	return diff, err
}

type checksum uint32

func (c *checksum) Write(data []byte) (int, error) {
	*c = checksum(crc32.Update(uint32(*c), crc32.IEEETable, data))
	return len(data), nil
}
