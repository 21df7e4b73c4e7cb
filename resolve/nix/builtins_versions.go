package nix

import (
	"cmp"
	"strconv"
	"strings"
)

func (t table) versions() {
	t.def("splitVersion", 1, func(e *Evaluator, args []Value) Value {
		var parts []string
		for part, rest := cutVersion(e.slowScan(e.str(args[0]))); part != ""; part, rest = cutVersion(rest) {
			e.alloc(entrySize)
			parts = append(parts, part)
		}
		return e.stringList(parts)
	})
	t.def("compareVersions", 2, func(e *Evaluator, args []Value) Value {
		a, b := e.slowScan(e.str(args[0])), e.slowScan(e.str(args[1]))
		for a != "" || b != "" {
			var x, y string
			x, a = cutVersion(a)
			y, b = cutVersion(b)
			e.work(4)
			if order := compareVersionParts(x, y); order != 0 {
				return int64(order)
			}
		}
		return int64(0)
	})
	t.def("parseDrvName", 1, func(e *Evaluator, args []Value) Value {
		name, version := e.slowScan(e.str(args[0])), ""
		for i := range len(name) - 1 {
			if name[i] == '-' && !isLetter(name[i+1]) {
				name, version = name[:i], name[i+1:]
				break
			}
		}
		return e.collect([]attr{{name: "name", val: name}, {name: "version", val: version}})
	})
}

// cutVersion returns the first run of digits, or of other characters than dots and dashes.
func cutVersion(version string) (part, rest string) {
	version = strings.TrimLeft(version, ".-")
	end := 0
	for end < len(version) && isDigit(version[end]) == isDigit(version[0]) && version[end] != '.' && version[end] != '-' {
		end++
	}
	return version[:end], version[end:]
}

// compareVersionParts puts "pre" first, then words (the empty one first), then numbers.
func compareVersionParts(a, b string) int {
	rank := func(part string) int64 {
		if part == "pre" {
			return -2
		}
		if n, err := strconv.ParseUint(part, 10, 31); err == nil { // to Nix, a larger number is a word
			return int64(n)
		}
		return -1
	}
	if x, y := rank(a), rank(b); x != -1 || y != -1 {
		return cmp.Compare(x, y)
	}
	return strings.Compare(a, b)
}
