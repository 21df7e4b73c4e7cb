// Package edit changes the text of a clawd.hcl. hclwrite writes what is new, and
// it is spliced in by the parser's ranges, since saving through hclwrite would
// reformat the user's own lines.
package edit

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"clawd/schema"
)

// Block is a plugin to add. With no Source it is first-party.
type Block struct {
	Name, Source             string
	Env, Secrets             map[string]string
	PassEnv, Skills, Without []string
	Settings                 map[string]cty.Value
}

// Add appends a block.
func Add(text []byte, b Block) []byte {
	file := hclwrite.NewEmptyFile()
	var body *hclwrite.Body
	if b.Source == "" {
		body = file.Body().AppendNewBlock("first_party", []string{b.Name}).Body()
		body.SetAttributeValue("enable", cty.True)
	} else {
		body = file.Body().AppendNewBlock("plugin", []string{b.Name}).Body()
		body.SetAttributeValue("source", cty.StringVal(b.Source))
	}
	setMap(body, "env", b.Env, cty.StringVal)
	setMap(body, "secrets", b.Secrets, cty.StringVal)
	setMap(body, "settings", b.Settings, func(v cty.Value) cty.Value { return v })
	setList(body, "pass_env", b.PassEnv)
	setList(body, "skills", b.Skills)
	setList(body, "without", b.Without)

	d := open(text)
	gap := ""
	if rest := schema.Text(d.text); len(rest) > 0 {
		gap = "\n\n"[min(2, len(rest)-len(bytes.TrimRight(rest, "\n"))):]
	}
	return d.splice(len(d.text), len(d.text), gap+string(file.Bytes()))
}

func setMap[T any](body *hclwrite.Body, name string, m map[string]T, value func(T) cty.Value) {
	var pairs []hclwrite.ObjectAttrTokens
	for _, key := range slices.Sorted(maps.Keys(m)) {
		pair := hclwrite.ObjectAttrTokens{Name: hclwrite.TokensForIdentifier(key), Value: hclwrite.TokensForValue(value(m[key]))}
		if key == "for" || !hclsyntax.ValidIdentifier(key) { // a bare for would start an expression
			pair.Name = hclwrite.TokensForValue(cty.StringVal(key))
		}
		pairs = append(pairs, pair)
	}
	if len(pairs) > 0 {
		body.SetAttributeRaw(name, hclwrite.TokensForObject(pairs))
	}
}

func setList(body *hclwrite.Body, name string, items []string) {
	var values []cty.Value
	for _, item := range items {
		values = append(values, cty.StringVal(item))
	}
	if len(values) > 0 {
		body.SetAttributeValue(name, cty.ListVal(values))
	}
}

// Remove takes a plugin's block out. The comments above it stay.
func Remove(text []byte, name string) ([]byte, error) {
	d := open(text)
	block, err := d.find(name)
	if err != nil {
		return nil, err
	}
	start, end := block.Range().Start.Byte, block.Range().End.Byte
	if d.blank(d.lineStart(start), start) {
		start, end = d.lineStart(start), d.lineEnd(end)
		if bytes.Contains(d.text[block.Range().End.Byte:end], []byte("/*")) { // a comment that may run on
			end = block.Range().End.Byte
		}
	}
	// One of the blank lines around it goes too.
	if above := d.lineStart(max(0, start-1)); start > 0 && d.blank(above, start) && d.blank(end, d.lineEnd(end)) {
		start = above
	} else if start == 0 && d.blank(end, d.lineEnd(end)) {
		end = d.lineEnd(end)
	}
	return d.splice(start, end, ""), nil
}

// SetEnable switches a plugin on or off.
func SetEnable(text []byte, name string, enable bool) ([]byte, error) {
	d := open(text)
	block, err := d.find(name)
	if err != nil {
		return nil, err
	}
	value := string(hclwrite.TokensForValue(cty.BoolVal(enable)).Bytes())
	if attr := block.Body.Attributes["enable"]; attr != nil {
		start, end := attr.SrcRange.Start.Byte, attr.SrcRange.End.Byte
		if enable && block.Type == "plugin" && d.blank(d.lineStart(start), start) && d.blank(end, d.lineEnd(end)) {
			return d.splice(d.lineStart(start), d.lineEnd(end), ""), nil // on is the default
		}
		return d.splice(attr.Expr.Range().Start.Byte, end, value), nil
	}
	if enable {
		return text, nil
	}

	opening, closing := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	indent := "  "
	attrs := slices.SortedFunc(maps.Values(block.Body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
	oneLine := block.OpenBraceRange.Start.Line == block.CloseBraceRange.Start.Line ||
		len(attrs) > 0 && attrs[0].SrcRange.Start.Line == block.OpenBraceRange.Start.Line
	if oneLine { // such a block can hold only one attribute
		lines := "\n"
		if inner := strings.TrimSpace(string(schema.Text(d.text[opening:closing]))); inner != "" {
			lines += indent + inner + "\n"
		}
		return d.splice(opening, closing, lines+indent+"enable = "+value+"\n"), nil
	}
	if len(attrs) > 0 {
		if start := attrs[0].SrcRange.Start.Byte; d.blank(d.lineStart(start), start) {
			indent = string(d.text[d.lineStart(start):start])
		}
	}
	if at := d.lineStart(closing); d.blank(at, closing) {
		closing = at
	}
	return d.splice(closing, closing, indent+"enable = "+value+"\n"), nil
}

// document is a config's text apart from its byte order mark.
type document struct{ bom, text []byte }

func open(text []byte) document {
	// HCL reads neither UTF-16 nor a lone CR as a line end, so those are saved back as UTF-8 with LF.
	if !utf8.Valid(text) || bytes.Count(text, []byte("\r")) != bytes.Count(text, []byte("\r\n")) {
		return document{text: schema.Text(text)}
	}
	body := bytes.TrimPrefix(text, []byte("\ufeff"))
	return document{text[:len(text)-len(body)], body}
}

func (d document) find(name string) (*hclsyntax.Block, error) {
	file, diags := hclsyntax.ParseConfig(d.text, schema.ConfigName, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "host" && len(block.Labels) == 1 && strings.TrimSpace(block.Labels[0]) == name {
			return block, nil
		}
	}
	return nil, schema.Errorf("the config has no plugin %q", name)
}

// splice replaces a range, in the file's own line ends.
func (d document) splice(start, end int, with string) []byte {
	if bytes.Contains(d.text, []byte("\r\n")) {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	return slices.Concat(d.bom, d.text[:start], []byte(with), d.text[end:])
}

func (d document) lineStart(at int) int { return bytes.LastIndexByte(d.text[:at], '\n') + 1 }

func (d document) lineEnd(at int) int {
	if i := bytes.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(d.text)
}

func (d document) blank(start, end int) bool { return len(bytes.TrimSpace(d.text[start:end])) == 0 }
