package web

import (
	"crypto"
	_ "crypto/sha1" // old npm packages and Nix recipes have nothing better
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"io"
	"os"
	"strings"

	"clawd/schema"
)

// ParseHash returns a checksum in SRI form. It reads SRI, and hex, base64 or
// Nix's base32 with or without a prefix such as "sha256:". algo is the
// algorithm of a checksum that names none; "" means sha256.
func ParseHash(text, algo string) (sri string, err error) {
	digits := strings.TrimSpace(text)
	if i := strings.IndexAny(digits, "-:"); i >= 0 {
		algo, digits = digits[:i], digits[i+1:]
	} else if algo == "" {
		algo = "sha256"
	}
	algo = strings.ToLower(algo)
	const fix = "Give a sha256 or sha512 checksum, in hex or as \"sha256-<base64>\"."
	h := algorithm(algo)
	if h == 0 {
		return "", schema.Errorf("checksum %q uses the unknown algorithm %q", text, algo).Fixf(fix)
	}
	var sum []byte
	switch len(digits) {
	case hex.EncodedLen(h.Size()):
		sum, err = hex.DecodeString(digits)
	case (h.Size()*8 + 4) / 5:
		sum = decodeNix32(digits, h.Size())
	default:
		sum, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(digits, "="))
	}
	if err != nil || len(sum) != h.Size() {
		return "", schema.Errorf("%q is not a %s checksum", text, algo).Fixf(fix)
	}
	return formatSRI(algo, sum), nil
}

func algorithm(name string) crypto.Hash {
	switch name {
	case "sha1":
		return crypto.SHA1
	case "sha256":
		return crypto.SHA256
	case "sha384":
		return crypto.SHA384
	case "sha512":
		return crypto.SHA512
	}
	return 0
}

func formatSRI(algo string, sum []byte) string {
	return algo + "-" + base64.StdEncoding.EncodeToString(sum)
}

// decodeNix32 reads a little-endian number that is written from its highest digit down.
func decodeNix32(digits string, size int) []byte {
	sum := make([]byte, size)
	for _, digit := range []byte(digits) {
		carry := strings.IndexByte("0123456789abcdfghijklmnpqrsvwxyz", digit)
		if carry < 0 {
			return nil
		}
		for i := range sum {
			carry += int(sum[i]) << 5
			sum[i], carry = byte(carry), carry>>8
		}
		if carry != 0 {
			return nil
		}
	}
	return sum
}

// HashFile returns a file's checksum in SRI form. algo is one that ParseHash returns.
func HashFile(path, algo string) (sri string, err error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := algorithm(algo).New()
	_, err = io.Copy(sum, f)
	return formatSRI(algo, sum.Sum(nil)), err
}
