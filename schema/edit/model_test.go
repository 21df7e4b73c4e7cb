package edit_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"clawd/schema"
	"clawd/schema/edit"
)

// Ways to write a block. %[1]s is its name, and each "keep" comment lies outside it.
var layouts = []string{
	"plugin \"%[1]s\" {\n  source = \"path:x\"\n}\n",
	"plugin %[1]s { source = \"path:x\" }\n",
	"  plugin \"%[1]s\"{source=\"path:x\"} // own\n",
	"# keep %[1]s\nplugin \"%[1]s\" { # own }\n\n\tsource = \"path:x\" /* } */\n\tenable = true\n\n}\n\n\n",
	"/* keep %[1]s */ plugin \"%[1]s\" { /* own */ source = \"path:x\" /* own */ }\n",
	"plugin \"%[1]s\" {\n  source = \"path:x\"\n/* own\n */ }\n",
	"plugin \"%[1]s\" {\n  source = \"path:x\"\n  enable = (\n    os != \"\"\n  )\n} /* keep %[1]s\n*/\n",
	"plugin \"%[1]s\" {\n  source = \"path:x\"\n  enable = (1 == 1) ? true : (false)\n}\n",
	"plugin \"%[1]s\" {\n  source = \"path:x\"\n  settings = { text = <<EOT\n}\nplugin \"p0\" {}\nEOT\n  }\n}\n",
	"plugin \"%[1]s\" { source = (\n\"path:x\") }\n",
}

var valuePieces = []string{"a", " ", `"`, `\`, "\n", "\r\n", "\t", "${x}", "%{if}", "$", "$$", "%", "{", "}", "#", "ü", "EOT"}

// Any run of edits gives the config that a model predicts, and keeps the comments and the encoding.
func TestEditsAgreeWithAModel(t *testing.T) {
	type plugin struct {
		on    bool
		value string
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		model := map[string]plugin{}
		start := "# keep top\n"
		for i := range random.IntN(4) {
			name := fmt.Sprint("p", i)
			start += fmt.Sprintf(layouts[random.IntN(len(layouts))], name)
			model[name] = plugin{on: true}
		}
		if len(model) > 0 && random.IntN(3) == 0 {
			start = strings.TrimRight(start, "\n")
		}
		crlf, bom := random.IntN(2) == 0, random.IntN(2) == 0
		if crlf {
			start = strings.ReplaceAll(start, "\n", "\r\n")
		}
		if bom {
			start = "\ufeff" + start
		}

		text := []byte(start)
		for range 8 {
			name := fmt.Sprint("p", random.IntN(5))
			var step change
			switch p, has := model[name]; {
			case !has:
				p = plugin{on: true}
				for range random.IntN(5) {
					p.value += valuePieces[random.IntN(len(valuePieces))]
				}
				step, model[name] = add(edit.Block{Name: name, Source: "path:x", Env: map[string]string{"for": p.value}, Skills: []string{"a*"}}), p
			case random.IntN(3) == 0:
				step = remove(name)
				delete(model, name)
			default:
				p.on = !p.on
				step, model[name] = enable(name, p.on), p
			}
			before := text
			var err error
			text, err = step(before)
			fail := func(why any) { t.Fatalf("seed %d, %s: %v\n%s\nbecame\n%s", seed, name, why, before, text) }
			if err != nil {
				fail(err)
			}
			cfg, err := schema.ParseConfig("/clawd.hcl", text, schema.ConfigOptions{Home: "/home/me", System: "x86_64-linux"})
			if err != nil {
				fail(err)
			}
			got := map[string]plugin{}
			for _, p := range cfg.Plugins {
				got[p.Name] = plugin{p.Enable, p.Env["for"]}
			}
			switch now := string(text); {
			case !maps.Equal(got, model):
				fail(fmt.Sprintf("got %#v, want %#v", got, model))
			case strings.Count(now, "keep") != strings.Count(start, "keep"):
				fail("a comment is lost")
			case strings.HasPrefix(now, "\ufeff") != bom, crlf && strings.Count(now, "\n") != strings.Count(now, "\r\n"):
				fail("the encoding changed")
			}
		}
	}
}
