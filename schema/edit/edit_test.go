package edit_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"clawd/schema/edit"
	"clawd/schema/testkit"
)

type change func([]byte) ([]byte, error)

func add(b edit.Block) change {
	return func(text []byte) ([]byte, error) { return edit.Add(text, b), nil }
}

func remove(name string) change {
	return func(text []byte) ([]byte, error) { return edit.Remove(text, name) }
}

func enable(name string, on bool) change {
	return func(text []byte) ([]byte, error) { return edit.SetEnable(text, name, on) }
}

func TestEditsKeepTheRestOfTheText(t *testing.T) {
	const a, b = "plugin \"a\" {\n  source = \"path:a\"\n}\n", "plugin \"b\" {\n  source = \"path:b\"\n}\n"
	addB := add(edit.Block{Name: "b", Source: "path:b"})
	for name, c := range map[string]struct {
		change        change
		before, after string
	}{
		"add to nothing":         {addB, "", b},
		"add after a block":      {addB, a, a + "\n" + b},
		"add after a blank line": {addB, a + "\n", a + "\n" + b},
		"add after no line end":  {addB, "bin_dir=\"x\"   # mine", "bin_dir=\"x\"   # mine\n\n" + b},
		"add first-party":        {add(edit.Block{Name: "sag"}), "# c\n", "# c\n\nfirst_party \"sag\" {\n  enable = true\n}\n"},

		"remove the first":            {remove("a"), a + "\n" + b, b},
		"remove the last":             {remove("b"), a + "\n" + b, a},
		"remove between":              {remove("a"), "# top\n\n" + a + "\n" + b, "# top\n\n" + b},
		"remove below a comment":      {remove("a"), "# section\n" + a + b, "# section\n" + b},
		"remove with its own comment": {remove("a"), "plugin \"a\" { source = \"path:a\" } # why\n" + b, b},
		"remove before a long comment": {
			remove("a"), "plugin \"a\" { source = \"path:a\" } /* one\ntwo */\n" + b, " /* one\ntwo */\n" + b},
		"remove beside a host of its name": {remove("a"), "host \"a\" {}\n" + a, "host \"a\" {}\n"},
		"remove beside a commented copy":   {remove("a"), "/*\n" + a + "*/\n" + a, "/*\n" + a + "*/\n"},

		"disable": {enable("a", false), a, "plugin \"a\" {\n  source = \"path:a\"\n  enable = false\n}\n"},
		"disable with tabs": {enable("a", false),
			"plugin   a {\n\tsource=\"path:a\" // c\n\t# end\n}\n", "plugin   a {\n\tsource=\"path:a\" // c\n\t# end\n\tenable = false\n}\n"},
		"disable one line": {enable("a", false),
			"plugin \"a\" { source = \"path:a\" } # c\n", "plugin \"a\" {\n  source = \"path:a\"\n  enable = false\n} # c\n"},
		"disable an empty block": {enable("sag", false), "first_party \"sag\" {}\n", "first_party \"sag\" {\n  enable = false\n}\n"},
		"disable an expression": {enable("sag", false),
			"first_party \"sag\" { enable  = os == \"linux\" }\n", "first_party \"sag\" { enable  = false }\n"},
		"enable": {enable("a", true), "plugin \"a\" {\n  enable = false\n  source = \"path:a\"\n}\n", a},
		"enable with a comment": {enable("a", true),
			"plugin \"a\" {\n  enable = false # why\n}\n", "plugin \"a\" {\n  enable = true # why\n}\n"},
		"enable what is on": {enable("a", true), a, a},
	} {
		for variant, spell := range map[string]func(string) string{
			"plain": func(s string) string { return s },
			"BOM":   func(s string) string { return "\ufeff" + s },
			"CRLF":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			if variant == "CRLF" && !strings.Contains(c.before, "\n") {
				continue // nothing tells which line ends it has
			}
			got, err := c.change([]byte(spell(c.before)))
			if want := spell(c.after); err != nil || string(got) != want {
				t.Errorf("%s, %s: got %q (%v), want %q", name, variant, got, err, want)
			}
		}
	}
}

func TestEditsSaveOtherEncodingsAsUTF8(t *testing.T) {
	const plain = "# é\nplugin \"a\" {}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	testkit.Must(t, err)
	for _, text := range []string{utf16, strings.ReplaceAll(plain, "\n", "\r")} {
		if got, err := edit.Remove([]byte(text), "a"); err != nil || string(got) != "# é\n" {
			t.Errorf("%q became %q (%v)", text, got, err)
		}
	}
}

func TestEditsRefuseWhatTheyCannotFind(t *testing.T) {
	for _, change := range []change{remove("b"), enable("b", false)} {
		_, err := change([]byte(`host "b" {}`))
		testkit.WantError(t, err, `no plugin "b"`)
		_, err = change([]byte(`plugin "b" {`))
		testkit.WantError(t, err, "clawd.hcl")
	}
}
