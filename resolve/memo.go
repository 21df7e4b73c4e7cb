package resolve

import (
	"encoding/json"
	"sync"

	"clawd/generations/store"
	"clawd/schema"
)

// MemoName is the file in which a generation keeps its Memo.
const MemoName = "memo.json"

// Memo carries contracts and snapshot fingerprints from one run to the next, so
// that an unchanged plugin is neither evaluated nor hashed. Losing it costs only
// time. A nil Memo remembers nothing.
type Memo struct {
	old memoFile

	mu  sync.Mutex
	new memoFile
}

type memoFile struct {
	Program   string                  `json:"program"`
	Contracts map[string]memoContract `json:"contracts"`
	Snapshots map[string]store.Entry  `json:"snapshots"`
}

type memoContract struct {
	Contract *schema.Contract `json:"contract"`
	Inputs   []store.Entry    `json:"inputs,omitempty"`
}

// LoadMemo reads what Marshal wrote. It forgets what another build of the
// program read, since that build may have read contracts differently.
func LoadMemo(data []byte, program string) *Memo {
	m := &Memo{new: memoFile{program, map[string]memoContract{}, map[string]store.Entry{}}}
	if json.Unmarshal(data, &m.old) != nil || m.old.Program != program {
		m.old = memoFile{}
	}
	return m
}

// Marshal returns what this run used.
func (m *Memo) Marshal() ([]byte, error) { return json.Marshal(m.new) }

func (m *Memo) contract(key string) (memoContract, bool) {
	if m == nil {
		return memoContract{}, false
	}
	c, ok := m.old.Contracts[key]
	return c, ok && c.Contract != nil
}

func (m *Memo) snapshots() map[string]store.Entry {
	if m == nil {
		return nil
	}
	return m.old.Snapshots
}

func (m *Memo) keepContract(key string, c memoContract) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.new.Contracts[key] = c
	}
}

func (m *Memo) keepSnapshot(fingerprint string, entry store.Entry) {
	if m != nil && fingerprint != "" {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.new.Snapshots[fingerprint] = entry
	}
}
