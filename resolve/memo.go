package resolve

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"sync"

	"clawd/generations/store"
	"clawd/schema"
)

// MemoName is the file in which a generation keeps its Memo.
const MemoName = "memo"

const snapshotsKey = "snapshots"

// Memo carries contracts and snapshot fingerprints from one run to the next, so
// that an unchanged plugin is neither evaluated nor hashed. Losing it costs only
// time. A nil Memo remembers nothing.
//
// The file names the program, and then has a quoted key, a tab and JSON on each
// line. So each plugin's worker decodes its own, and nothing is encoded twice.
type Memo struct {
	program   string
	old       map[string][]byte // by quoted key
	snapshots func() map[string]store.Entry

	mu           sync.Mutex
	new          map[string][]byte
	newSnapshots map[string]store.Entry
}

type memoContract struct {
	Contract *schema.Contract `json:"contract"`
	Inputs   []store.Entry    `json:"inputs,omitempty"`
}

// LoadMemo reads what Marshal wrote. It forgets what another build of the
// program read, since that build may have read contracts differently.
func LoadMemo(data []byte, program string) *Memo {
	m := &Memo{program: program + "\n", old: map[string][]byte{}, new: map[string][]byte{}, newSnapshots: map[string]store.Entry{}}
	if lines, ours := bytes.CutPrefix(data, []byte(m.program)); ours {
		for line := range bytes.Lines(lines) {
			key, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte("\t"))
			m.old[string(key)] = value
		}
	}
	m.snapshots = sync.OnceValue(func() (known map[string]store.Entry) {
		_ = json.Unmarshal(m.old[snapshotsKey], &known) // a line that was cut short gives none
		return known
	})
	return m
}

// Marshal returns what this run used.
func (m *Memo) Marshal() []byte {
	m.new[snapshotsKey], _ = json.Marshal(m.newSnapshots) // strings always encode
	var text bytes.Buffer
	text.WriteString(m.program)
	for _, key := range slices.Sorted(maps.Keys(m.new)) {
		text.WriteString(key + "\t")
		text.Write(m.new[key])
		text.WriteByte('\n')
	}
	return text.Bytes()
}

// contract returns what was read for a key if it is still usable, or else what read returns.
func (m *Memo) contract(key string, usable func(memoContract) bool, read func() (memoContract, error)) (c memoContract, err error) {
	if m == nil {
		return read()
	}
	key = strconv.Quote(key)
	text := m.old[key]
	if json.Unmarshal(text, &c) != nil || c.Contract == nil || !usable(c) {
		if c, err = read(); err != nil {
			return c, err
		}
		if text, err = json.Marshal(c); err != nil {
			return c, err
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.new[key] = text
	return c, nil
}

func (m *Memo) knownSnapshots() map[string]store.Entry {
	if m == nil {
		return nil
	}
	return m.snapshots()
}

func (m *Memo) keepSnapshot(fingerprint string, entry store.Entry) {
	if m != nil && fingerprint != "" {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.newSnapshots[fingerprint] = entry
	}
}
