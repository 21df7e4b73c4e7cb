package schema

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// MergeSettings lays the user's settings over a plugin's defaults, object by
// object, and checks the result against the plugin's schema. Any of the three
// may be nil, and so is the result where there are neither settings nor
// defaults. An error names the setting and never its value, which may be a secret.
func MergeSettings(defaults, schemaText []byte, user json.RawMessage, defaultsPos, schemaPos, userPos Pos) ([]byte, error) {
	merged := map[string]any{}
	for _, layer := range []jsonFile{{defaultsPos, defaults}, {userPos, user}} {
		if layer.text == nil {
			continue
		}
		if err := DecodeJSON(layer.pos, layer.text, &map[string]json.RawMessage{}); err != nil {
			return nil, err
		}
		object, _ := exactJSON(Text(layer.text)).(map[string]any)
		mergeInto(merged, object)
	}
	text := indentJSON(merged)
	if schemaText != nil {
		rules, err := readSettingsSchema(schemaPos, schemaText)
		if err != nil {
			return nil, err
		}
		if err := checkSettings(rules, text, schemaPos, userPos); err != nil {
			return nil, err
		}
	}
	if defaults == nil && user == nil {
		return nil, nil
	}
	return text, nil
}

func mergeInto(base, over map[string]any) {
	for key, value := range over {
		below, wasObject := base[key].(map[string]any)
		if above, isObject := value.(map[string]any); wasObject && isObject {
			mergeInto(below, above)
		} else {
			base[key] = value
		}
	}
}

// checkSettings reports every bad setting. The validator stops at the first, so each is taken out in turn.
func checkSettings(rules *jsonschema.Resolved, text []byte, schemaPos, userPos Pos) error {
	var settings map[string]any
	if err := json.Unmarshal(text, &settings); err != nil {
		return Errorf("a setting has a number that is out of range").At(userPos).Fixf("Put it in quotes if it is text.")
	}
	var summaries []string
	for len(summaries) < maxProblems {
		err := rules.Validate(settings)
		if err == nil {
			break
		}
		v := readViolation(err)
		if len(v.path) == 0 && summaries != nil && v.keyword != "unexpected" {
			break // it may follow from what was taken out
		}
		path := v.locate(rules, settings)
		summaries = append(summaries, v.summary(path))
		if len(path) == 0 || settings[path[0]] == nil {
			break
		}
		delete(settings, path[0])
	}
	slices.Sort(summaries)
	var problems []error
	for _, summary := range summaries {
		problems = append(problems, Errorf("%s", summary).At(userPos).Fixf("Correct the plugin's settings = { … }. Its %s describes them.", schemaPos.File))
	}
	return errors.Join(problems...)
}

// violation is a validator's error, without the value that it quotes.
type violation struct {
	path    []string // of the setting; anyMember stands for an item or an undeclared key
	keyword string
	message string
}

const anyMember = "*"

// readViolation follows the error's chain, which has one "validating <pointer>: " for each schema entered.
func readViolation(err error) (v violation) {
	outer := "\x00"
	for inner := errors.Unwrap(err); inner != nil; err, inner = inner, errors.Unwrap(inner) {
		pointer := strings.TrimSuffix(strings.TrimPrefix(strings.TrimSuffix(err.Error(), inner.Error()), "validating "), ": ")
		step, nested := strings.CutPrefix(pointer, outer+"/")
		switch keyword, name, _ := strings.Cut(step, "/"); {
		case !nested: // the root, or the target of a $ref
		case keyword == "properties":
			v.path = append(v.path, strings.NewReplacer("~1", "/", "~0", "~").Replace(name))
		case strings.HasSuffix(strings.ToLower(keyword), "items") || strings.HasSuffix(keyword, "Properties"):
			v.path = append(v.path, anyMember)
		}
		outer = strings.TrimPrefix(pointer, "root")
	}
	v.message = err.Error()
	v.keyword = v.message[:max(0, strings.IndexAny(v.message, ": ["))]
	return v
}

// locate fills in each anyMember, by finding the member that breaks the same rule when it stands alone.
func (v violation) locate(rules *jsonschema.Resolved, settings map[string]any) []string {
	path := slices.Clone(v.path)
	var value any = settings
	wrap := func(inner any) any { return inner }
	for i, step := range path {
		members, isObject := value.(map[string]any)
		if list, ok := value.([]any); ok {
			members = map[string]any{}
			for n, item := range list {
				members[strconv.Itoa(n)] = item
			}
		}
		outer := wrap
		wrap = func(inner any) any {
			if isObject {
				return outer(map[string]any{path[i]: inner})
			}
			return outer([]any{inner})
		}
		if step == anyMember && !slices.ContainsFunc(slices.Sorted(maps.Keys(members)), func(key string) bool {
			path[i] = key
			err := rules.Validate(wrap(members[key]))
			return err != nil && readViolation(err).message == v.message
		}) {
			return path[:i]
		}
		value = members[path[i]]
	}
	return path
}

func (v violation) summary(path []string) string {
	subject := "the settings object"
	if len(path) > 0 {
		subject = "setting " + strconv.Quote(strings.Join(path, "."))
	}
	// What follows the last of these words comes from the schema, or is a list of keys.
	after := func(words string) string {
		return v.message[strings.LastIndex(v.message, words)+len(words):]
	}
	number := func() string {
		n, _ := strconv.ParseFloat(after(" "), 64)
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	switch v.keyword {
	case "required", "dependentRequired":
		return subject + " lacks " + strings.Trim(after("missing properties"), ": []")
	case "unexpected":
		return subject + " has the unknown " + strings.Trim(after("additional properties"), " []")
	case "type":
		return subject + " must be of type " + after(", want ")
	case "enum":
		return subject + " must be one of " + after(" any of: ")
	case "pattern":
		return subject + " must match " + after("does not match regular expression ")
	case "minimum":
		return subject + " must be at least " + number()
	case "maximum":
		return subject + " must be at most " + number()
	case "exclusiveMinimum":
		return subject + " must be more than " + number()
	case "exclusiveMaximum":
		return subject + " must be less than " + number()
	case "minLength", "minItems", "minProperties":
		return subject + " must have a length of at least " + number()
	case "maxLength", "maxItems", "maxProperties":
		return subject + " must have a length of at most " + number()
	}
	return subject + " breaks the schema's " + strconv.Quote(v.keyword) + " rule"
}
