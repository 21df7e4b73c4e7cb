package cmd_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/syntax"

	"clawd/cmd"
	"clawd/cmd/clawdtest"
	"clawd/schema"
	"clawd/schema/testkit"
)

// manualPage is what the tests look at in a Markdown file.
type manualPage struct {
	blocks  []codeBlock
	spans   []string // of inline code
	links   []string
	anchors []string
}

type codeBlock struct{ language, text string }

func (b codeBlock) isShell() bool {
	return slices.Contains([]string{"sh", "bash", "shell"}, b.language)
}

func readManualPage(t *testing.T, path string) manualPage {
	source := []byte(testkit.Read(t, path))
	var page manualPage
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	testkit.Must(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			page.blocks = append(page.blocks, codeBlock{string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.CodeBlock:
			page.blocks = append(page.blocks, codeBlock{"", string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			var span string
			for part := node.FirstChild(); part != nil; part = part.NextSibling() {
				span += string(part.(*ast.Text).Value(source))
			}
			page.spans = append(page.spans, span)
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			title := regexp.MustCompile(`[^\pL\d_ -]`).ReplaceAllString(string(node.Lines().Value(source)), "")
			page.anchors = append(page.anchors, strings.ReplaceAll(strings.ToLower(title), " ", "-"))
		}
		return ast.WalkContinue, nil
	}))
	return page
}

func TestManual(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../docs/*.md")
	testkit.Must(t, err)
	for _, path := range append(paths, "../README.md", "../examples/README.md") {
		t.Run(path[3:], func(t *testing.T) {
			page := readManualPage(t, path)
			for _, block := range page.blocks {
				if err := checkCodeBlock(block); err != nil {
					t.Errorf("%v\nin:\n%s", err, block.text)
				}
			}
			for _, span := range page.spans {
				if words := strings.Fields(span); len(words) > 1 && words[0] == "clawd" && !strings.HasPrefix(words[1], "<") {
					if err := checkCommandLine(words[1:], false); err != nil {
						t.Errorf("`%s`: %v", span, err)
					}
				}
			}
			for _, link := range page.links {
				if strings.Contains(link, "://") {
					continue
				}
				file, anchor, _ := strings.Cut(link, "#")
				target := path
				if file != "" {
					target = filepath.Join(filepath.Dir(path), file)
				}
				if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(readManualPage(t, target).anchors, anchor) {
					t.Errorf("the link %s leads nowhere", link)
				}
			}
		})
	}
}

func checkCodeBlock(block codeBlock) error {
	switch {
	case block.language == "hcl":
		_, err := schema.ParseConfig("/home/me/clawd.hcl", []byte(block.text), schema.ConfigOptions{Home: "/home/me", System: schema.ThisSystem()})
		return err
	case block.language == "json":
		var value any
		if err := json.Unmarshal([]byte(block.text), &value); err != nil || !isManifest(value) {
			return err
		}
		_, err := schema.ParseManifest(schema.Pos{File: "plugin.json"}, []byte(block.text))
		return err
	case block.isShell():
		return checkShell(block.text)
	}
	var problems []error // of a transcript, or a block with no language
	for _, match := range regexp.MustCompile(`(?m)^(?:\$ )?(clawd (?:.*\\\n)*.*)`).FindAllStringSubmatch(block.text, -1) {
		if block.language == "" || block.language == "console" && match[0][0] == '$' {
			problems = append(problems, checkShell(match[1]))
		}
	}
	return errors.Join(problems...)
}

// isManifest tells a plugin.json from the output of check, whose skills are objects.
func isManifest(value any) bool {
	object, _ := value.(map[string]any)
	if skills, _ := object["skills"].([]any); len(skills) > 0 {
		_, isPath := skills[0].(string)
		return isPath && object["name"] != nil
	}
	return object["name"] != nil && (object["bin"] != nil || object["tools"] != nil || object["build"] != nil)
}

// checkShell checks each call of clawd in a script.
func checkShell(script string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	var problems []error
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, script[word.Pos().Offset():word.End().Offset()])
		}
		for _, program := range [][]string{{"clawd"}, {"go", "run", "./cmd/clawd"}} {
			if len(words) >= len(program) && slices.Equal(words[:len(program)], program) {
				problems = append(problems, checkCommandLine(words[len(program):], true))
			}
		}
	}
	return errors.Join(problems...)
}

// checkCommandLine requires the command and its flags to exist. One that is whole must have the right arguments too.
func checkCommandLine(args []string, whole bool) error {
	root := cmd.Root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	command, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	if whole {
		if err := command.ParseFlags(rest); err != nil {
			return err
		}
		return errors.Join(command.ValidateFlagGroups(), command.ValidateArgs(command.Flags().Args()))
	}
	if command.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z]+$`).MatchString(rest[0]) {
		return fmt.Errorf("%s has no command %s", command.CommandPath(), rest[0])
	}
	for _, flag := range regexp.MustCompile(`--([a-z-]+)`).FindAllStringSubmatch(strings.Join(rest, " "), -1) {
		if command.Flag(flag[1]) == nil {
			return fmt.Errorf("%s has no flag %s", command.CommandPath(), flag[0])
		}
	}
	return nil
}

func TestManualChecksCatchMistakes(t *testing.T) {
	t.Parallel()
	for block, want := range map[codeBlock]string{
		{"hcl", `plugin "a" { sorce = "path:a" }`}:     "sorce",
		{"json", `{"name": "a", "bin": {"a": "../"}}`}: "not a path inside",
		{"sh", "true && clawd aply"}:                   "unknown command",
		{"sh", "clawd lock update \\\n --dry"}:         "unknown flag",
		{"sh", "go run ./cmd/clawd add"}:               "arg",
		{"console", "$ clawd gc --all\nFreed."}:        "unknown flag",
	} {
		testkit.WantError(t, checkCodeBlock(block), want)
	}
}

// The quick start is the README's first shell block that uses an example.
func TestReadmeQuickStart(t *testing.T) {
	t.Parallel()
	blocks := readManualPage(t, "../README.md").blocks
	i := slices.IndexFunc(blocks, func(b codeBlock) bool { return b.isShell() && strings.Contains(b.text, "examples/") })
	if i < 0 {
		t.Fatal("the README has no quick start")
	}
	script := regexp.MustCompile(`(?m)^(go test|git clone|cd) .*$`).ReplaceAllString(blocks[i].text, "")
	u := clawdtest.NewUser(t)
	shell := u.Command("/bin/sh", "-exc", "PATH=$HOME/go/bin:$PATH\n"+script)
	shell.Dir = ".."
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantParts(t, string(out), "Generation 1 is live")
}
