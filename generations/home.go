// Package generations switches a set of plugins on in one rename, and keeps the
// earlier sets to go back to. It knows nothing of git, builds or hosts.
// docs/architecture.md has the layout, the invariants and the order of writes.
package generations

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"strings"
	"time"

	"clawd/generations/disk"
	"clawd/generations/store"
)

// Home is an open $CLAWD_HOME.
type Home struct {
	Dir   string
	Store *store.Store
}

// Open locks the home in dir, and creates it if it is missing or empty.
func Open(ctx context.Context, dir string, opt store.Options) (*Home, error) {
	st, err := store.Open(ctx, dir, opt)
	if err != nil {
		return nil, err
	}
	h := &Home{Dir: st.Home(), Store: st}
	if err := h.recoverEdit(ctx); err != nil {
		st.Close()
		return nil, err
	}
	return h, nil
}

// Exists reports whether dir is a home, so that a command that only reads need not create one.
func Exists(dir string) bool { return disk.Exists(filepath.Join(dir, store.FormatFile)) }

// Close releases every lock.
func (h *Home) Close() error { return h.Store.Close() }

// User is the id of the profile that belongs to no project.
const User = "user"

// ProjectID returns the id of the profile for the project in an absolute folder, with links resolved.
func ProjectID(dir string) string {
	name := store.Name(filepath.Base(dir), filepath.Clean(dir))
	return "project-" + name.Label() + "-" + string(name[:12])
}

// Profile returns a profile, which is on the disk only once it has had a generation.
func (h *Home) Profile(id string) *Profile {
	return &Profile{ID: id, home: h, dir: filepath.Join(h.Dir, store.ProfilesDir, id)}
}

// Profiles returns those on the disk.
func (h *Home) Profiles() ([]*Profile, error) {
	ids, err := disk.List(filepath.Join(h.Dir, store.ProfilesDir))
	var profiles []*Profile
	for _, id := range ids {
		if !strings.HasPrefix(id, ".") {
			profiles = append(profiles, h.Profile(id))
		}
	}
	return profiles, err
}

// Recover finishes or undoes every run that was cut off, and reports whether there
// was one. Such a run may still have a config and a lockfile to publish, so read
// them afterwards. The caller must hold no profile's lock.
func (h *Home) Recover(ctx context.Context) (recovered bool, err error) {
	profiles, err := h.Profiles()
	if err != nil {
		return false, err
	}
	for _, p := range profiles {
		if p.Interrupted() {
			unlock, err := p.Lock(ctx)
			if err != nil {
				return false, err
			}
			unlock()
			recovered = true
		}
	}
	return recovered, nil
}

// newBackupDir names a folder for one run's backups.
func (h *Home) newBackupDir() string {
	return filepath.Join(h.Dir, store.BackupsDir, time.Now().Format("2006-01-02-150405-")+strings.ToLower(rand.Text()[:6]))
}
