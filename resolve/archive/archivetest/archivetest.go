// Package archivetest makes archives for tests, sound or not.
//
// Entries are given as name and content in turn. A name that ends in "/" is a
// folder. Content that starts with "#!" makes an executable, "-> target" a
// link, and in a tar "=> target" makes a hard link and "|" a pipe.
package archivetest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/ulikunitz/xz"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

// check panics, as only a mistake in a test makes writing to memory fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func mode(content string) fs.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}

// Tar returns a plain tar archive.
func Tar(entries ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for entry := range slices.Chunk(entries, 2) {
		name, content := entry[0], entry[1]
		h := &tar.Header{Name: name, Mode: int64(mode(content)), Typeflag: tar.TypeReg}
		switch {
		case strings.HasSuffix(name, "/"):
			h.Typeflag = tar.TypeDir
		case strings.HasPrefix(content, "-> "):
			h.Typeflag, h.Linkname = tar.TypeSymlink, content[3:]
		case strings.HasPrefix(content, "=> "):
			h.Typeflag, h.Linkname = tar.TypeLink, content[3:]
		case content == "|":
			h.Typeflag = tar.TypeFifo
		default:
			h.Size = int64(len(content))
		}
		check(w.WriteHeader(h))
		must(io.WriteString(w, content[:h.Size]))
	}
	check(w.Close())
	return out.Bytes()
}

// Zip returns a zip archive.
func Zip(entries ...string) []byte { return zipped(entries, true) }

// ZipWithoutModes returns a zip archive as Windows makes it.
func ZipWithoutModes(entries ...string) []byte { return zipped(entries, false) }

func zipped(entries []string, modes bool) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for entry := range slices.Chunk(entries, 2) {
		h := &zip.FileHeader{Name: entry[0]}
		if modes {
			h.SetMode(mode(entry[1]))
		}
		content, isLink := strings.CutPrefix(entry[1], "-> ")
		if isLink {
			h.SetMode(fs.ModeSymlink | 0o777)
		}
		must(io.WriteString(must(w.CreateHeader(h)), content))
	}
	check(w.Close())
	return out.Bytes()
}

// Gzip compresses data.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	return compress(&out, gzip.NewWriter(&out), data)
}

// XZ compresses data.
func XZ(data []byte) []byte {
	var out bytes.Buffer
	return compress(&out, must(xz.NewWriter(&out)), data)
}

func compress(out *bytes.Buffer, w io.WriteCloser, data []byte) []byte {
	must(w.Write(data))
	check(w.Close())
	return out.Bytes()
}

// Announcing returns the start of a tar archive whose one file claims a size.
func Announcing(size int64) []byte {
	var out bytes.Buffer
	check(tar.NewWriter(&out).WriteHeader(&tar.Header{Name: "big", Size: size}))
	return out.Bytes()
}
