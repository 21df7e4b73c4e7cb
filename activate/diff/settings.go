package diff

import (
	"encoding/json"
	"errors"
	"io/fs"

	"clawd/schema"
)

// ReadSettings finds which top-level settings differ, where both sides are built.
func (c *Change) ReadSettings() error {
	if c.Old.Settings == "" || c.New.Settings == "" {
		return nil
	}
	before, errBefore := settings(c.Old.Settings)
	after, errAfter := settings(c.New.Settings)
	c.Settings = entries(before, after)
	return errors.Join(errBefore, errAfter)
}

func settings(file string) (all map[string]json.RawMessage, err error) {
	text, err := schema.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	} else if err == nil {
		err = json.Unmarshal(text, &all)
	}
	return all, err
}
