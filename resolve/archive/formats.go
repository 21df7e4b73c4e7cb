package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/ulikunitz/xz"

	"clawd/schema"
)

type kind int

const (
	special kind = iota
	regular
	folder
	symlink
	hardLink
)

type entry struct {
	name   string
	kind   kind
	exec   bool
	size   int64
	target string
}

// A walker shows visit each entry, and fails unless the archive ends as it should.
type walker func(visit func(entry, io.Reader) error) error

const (
	block       = 512
	maxLinkText = 4096
	// maxStream allows for the headers and padding of the largest tree.
	maxStream = schema.MaxTreeBytes + schema.MaxTreeFiles*4*block
)

var errFormat = errors.New("it is not a zip, tar, tar.gz, tar.xz or tar.bz2 archive")

func damaged(err error) error {
	return fmt.Errorf("it is cut short or damaged (%w)", err)
}

func open(f *os.File) (walker, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	raw := bufio.NewReaderSize(io.NewSectionReader(f, 0, info.Size()), 64<<10)
	magic, _ := raw.Peek(10) // a shorter file matches nothing
	var stream io.Reader = raw
	switch head := string(magic); {
	case strings.HasPrefix(head, "PK\x03\x04"), strings.HasPrefix(head, "PK\x05\x06"):
		return func(visit func(entry, io.Reader) error) error { return walkZip(f, info.Size(), visit) }, nil
	case strings.HasPrefix(head, "\x1f\x8b"):
		stream, err = gzip.NewReader(raw)
	case strings.HasPrefix(head, "\xfd7zXZ\x00"):
		stream, err = xz.NewReader(raw)
	case strings.HasPrefix(head, "BZh") && strings.HasSuffix(head, "1AY&SY"):
		stream = bzip2.NewReader(raw)
	}
	if err != nil {
		return nil, damaged(err)
	}
	compressed := stream != io.Reader(raw)
	unpacked := bufio.NewReaderSize(stream, 64<<10)
	first, err := unpacked.Peek(block)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, damaged(err)
	}
	// A first header that announces more than this block holds is still a header.
	_, err = tar.NewReader(bytes.NewReader(first)).Next()
	if len(first) < block || errors.Is(err, tar.ErrHeader) || bytes.Count(first, []byte{0}) == block {
		return nil, errFormat
	}
	return func(visit func(entry, io.Reader) error) error { return walkTar(unpacked, compressed, visit) }, nil
}

func walkTar(r io.Reader, compressed bool, visit func(entry, io.Reader) error) error {
	stream := &io.LimitedReader{R: r, N: maxStream}
	entries := tar.NewReader(stream)
	for {
		before := stream.N
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			// archive/tar takes a cut between two entries for the end.
			if !compressed && before-stream.N < block {
				return damaged(io.ErrUnexpectedEOF)
			}
			break
		}
		if err != nil {
			return damaged(err)
		}
		e := entry{name: header.Name, target: header.Linkname}
		switch header.Typeflag {
		case tar.TypeXGlobalHeader:
			continue
		case tar.TypeReg, tar.TypeGNUSparse:
			e.kind, e.size, e.exec = regular, header.Size, header.Mode&0o100 != 0
		case tar.TypeDir:
			e.kind = folder
		case tar.TypeSymlink:
			e.kind = symlink
		case tar.TypeLink:
			e.kind = hardLink
		}
		if err := visit(e, entries); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, entries); err != nil {
			return damaged(err)
		}
	}
	// The compression's checksum comes last. Some tools pad the file after it.
	if _, err := io.Copy(io.Discard, stream); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return damaged(err)
	}
	if stream.N == 0 {
		return errTooLarge()
	}
	return nil
}

func walkZip(f *os.File, size int64, visit func(entry, io.Reader) error) error {
	entries, err := zip.NewReader(f, size)
	if err != nil {
		return damaged(err)
	}
	for _, file := range entries.File {
		if err := visitZip(file, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitZip(file *zip.File, visit func(entry, io.Reader) error) error {
	// Some Windows tools write backslashes, though the format forbids them.
	e := entry{name: strings.ReplaceAll(file.Name, `\`, "/")}
	if file.Flags&1 != 0 {
		return fmt.Errorf("%q is encrypted", e.name)
	}
	content, err := file.Open()
	if err != nil {
		return fmt.Errorf("%q cannot be read: %w", e.name, err)
	}
	defer content.Close()
	switch mode := file.Mode(); {
	case mode.IsDir() || strings.HasSuffix(e.name, "/"):
		e.kind = folder
	case mode.IsRegular():
		e.kind, e.size, e.exec = regular, int64(min(file.UncompressedSize64, maxStream)), mode&0o100 != 0
	case mode.Type() == fs.ModeSymlink:
		target, err := io.ReadAll(io.LimitReader(content, maxLinkText+1))
		if err != nil {
			return damaged(err)
		}
		e.kind, e.target = symlink, string(target)
	}
	return visit(e, content)
}
