// Package stamp records what a plan saw of the machine, so that a later run can
// tell in a few system calls that planning again would give the same result.
package stamp

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Name is the file in which a generation keeps its stamp.
const Name = "stamp"

// How a name is observed. A stamp is the digest, then one of these and a name for each observation.
const (
	byValue    = 'v' // a variable
	byPresence = 'p' // a variable that may hold a secret
	byStatus   = 's' // a file or folder, there or not
	byListing  = 'l' // a folder changed so lately that its time might not show the next change
)

// Sight is what a plan looked at.
type Sight struct {
	Began    time.Time
	Inputs   [][]byte // compared as they are
	Values   []string // variables that hold no secret
	Presence []string // variables of which it matters only whether they are set
	Paths    []string
	Ours     []string // folders that only clawd writes to
}

// Disturbed reports whether any of the Paths has changed since the plan began, and perhaps since it looked.
func (s Sight) Disturbed() bool { return slices.ContainsFunc(s.Paths, s.changed) }

func (s Sight) changed(path string) bool {
	var st unix.Stat_t
	return unix.Stat(path, &st) == nil && st.Ctim.Nano() >= s.Began.UnixNano()
}

// Take returns the stamp of the machine as it is now.
func (s Sight) Take() []byte {
	const coarsestClock = 2 * time.Second
	lately := Sight{Began: s.Began.Add(-coarsestClock)}
	var list []string
	for how, names := range map[rune][]string{byValue: s.Values, byPresence: s.Presence, byStatus: slices.Concat(s.Paths, s.Ours)} {
		for _, name := range names {
			list = append(list, string(how)+name)
		}
	}
	slices.Sort(list)
	list = slices.Compact(list)
	for _, path := range s.Paths {
		if lately.changed(path) {
			list = append(list, string(byListing)+path)
		}
	}
	return []byte(digest(s.Inputs, list) + "\x00" + strings.Join(list, "\x00"))
}

// Holds reports whether the inputs and the machine are as they were when a stamp was taken.
func Holds(stamp []byte, inputs ...[]byte) bool {
	fields := strings.Split(string(stamp), "\x00")
	return !slices.Contains(fields, "") && digest(inputs, fields[1:]) == fields[0]
}

func digest(inputs [][]byte, list []string) string {
	h := sha256.New()
	for _, input := range inputs {
		fmt.Fprintln(h, len(input))
		h.Write(input)
	}
	for _, item := range list {
		fmt.Fprintf(h, "%s\x00", item)
		observe(h, item[0], item[1:])
	}
	return hex.EncodeToString(h.Sum(nil))
}

func observe(w io.Writer, how byte, name string) {
	switch how {
	case byValue:
		fmt.Fprintf(w, "%s\x00", os.Getenv(name))
	case byPresence:
		fmt.Fprintln(w, os.Getenv(name) != "")
	case byStatus:
		for _, stat := range []func(string, *unix.Stat_t) error{unix.Lstat, unix.Stat} {
			var st unix.Stat_t
			err := stat(name, &st)
			fmt.Fprintln(w, err, st.Ino, st.Mode, st.Nlink, st.Size, st.Ctim.Nano())
			if st.Mode&unix.S_IFMT != unix.S_IFLNK {
				break
			}
		}
	case byListing:
		if dir, err := os.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY, 0); err == nil {
			names, _ := dir.Readdirnames(-1) // a part of the list does not match the whole
			dir.Close()
			fmt.Fprintf(w, "%s\x00", strings.Join(names, "/"))
		}
	}
}
