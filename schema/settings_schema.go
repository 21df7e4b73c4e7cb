package schema

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxSchemaSteps bounds the schemas that references may apply to one value.
const maxSchemaSteps = 10_000

func readSettingsSchema(pos Pos, text []byte) (*jsonschema.Resolved, error) {
	var root any
	if err := DecodeJSON(pos, text, &root); err != nil {
		return nil, err
	}
	if top, ok := root.(map[string]any); ok { // the validator knows two drafts: take the nearer
		draft, _ := top["$schema"].(string)
		if delete(top, "$schema"); strings.Contains(draft, "draft-0") {
			top["$schema"] = "http://json-schema.org/draft-07/schema#"
		}
	}
	var rules jsonschema.Schema
	var resolved *jsonschema.Resolved
	err := (&refChecker{root: root, steps: map[string]int{}}).walk(root, 0)
	if err == nil {
		err = json.Unmarshal(indentJSON(root), &rules)
	}
	if err == nil {
		resolved, err = rules.Resolve(nil) // with no loader, nothing is ever fetched
	}
	if err != nil {
		return nil, Errorf("%s is not a schema that clawd can use: %w", pos.File, err).At(pos).
			Fixf("The plugin's author must correct it. References must point into the file, as #/$defs/name does.")
	}
	return resolved, nil
}

// refChecker refuses references that leave the file, and those that would keep the validator on one value for ever.
type refChecker struct {
	root  any
	steps map[string]int // by reference; past the limit while it is being followed
}

func (c *refChecker) walk(node any, depth int) error {
	if depth > maxNesting {
		return Errorf("it nests more than %d deep", maxNesting)
	}
	children, _ := node.([]any)
	if object, ok := node.(map[string]any); ok {
		if _, ok := object["$id"].(string); ok {
			delete(object, "$id") // so that every reference starts from the root
		}
		if _, ok := object["$dynamicRef"].(string); ok {
			return Errorf("it has a $dynamicRef")
		}
		if ref, ok := object["$ref"].(string); ok && ref != "#" && !strings.HasPrefix(ref, "#/") {
			return Errorf("it refers to %q, and clawd fetches no schema", ref)
		} else if ok && c.count(object) > maxSchemaSteps {
			return Errorf("its reference to %q leads in a circle, or to too many others", ref)
		}
		children = slices.Collect(maps.Values(object))
	}
	for _, child := range children {
		if err := c.walk(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// count returns how many schemas a node applies to the very value that it is given.
func (c *refChecker) count(node any) int {
	total := 1
	inner, _ := node.([]any)
	object, _ := node.(map[string]any)
	for key, value := range object {
		switch key {
		case "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			inner = append(inner, value)
		case "dependentSchemas", "dependencies":
			members, _ := value.(map[string]any)
			inner = slices.AppendSeq(inner, maps.Values(members))
		case "$ref":
			ref, _ := value.(string)
			if c.steps[ref] == 0 {
				c.steps[ref] = maxSchemaSteps + 1
				c.steps[ref] = c.count(c.target(ref))
			}
			total += c.steps[ref]
		}
	}
	for _, child := range inner {
		total += c.count(child)
	}
	return min(total, maxSchemaSteps+1)
}

func (c *refChecker) target(ref string) any {
	pointer, _ := url.PathUnescape(ref)
	node := c.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		object, _ := node.(map[string]any)
		list, _ := node.([]any)
		node = object[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			node = list[i]
		}
	}
	return node
}
