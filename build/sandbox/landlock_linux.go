package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"clawd/build/system"
)

// Landlock is called directly. go-landlock exists to restrict every thread of a
// process, for which it links C code; here one thread is restricted and then execs.

const (
	readAccess = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileAccess has the rights that apply to anything but a folder.
	fileAccess = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE |
		unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	writeAccess = ^uint64(unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR)
)

func abi() (int, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, errno
	}
	return int(version), nil
}

// Available reports whether steps are confined on this machine, and why not.
func Available() (ok bool, why string) {
	switch version, err := abi(); {
	case errors.Is(err, unix.EOPNOTSUPP):
		return false, "Landlock is switched off in this kernel's lsm= boot option"
	case err != nil:
		return false, "this kernel or container does not offer Landlock"
	case version < 2: // forbids every rename between folders, which compilers rely on
		return false, "this kernel's Landlock is too old; builds need that of Linux 5.19"
	}
	return true, ""
}

// handled returns what a version of Landlock can forbid. The network is left to forbidSockets.
func handled(version int) unix.LandlockRulesetAttr {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1}
	if version >= 3 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version >= 5 {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	if version >= 6 {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	return attr
}

// confine restricts the calling thread, and whatever it starts, to what the step names.
func confine(step Step) error {
	if ok, _ := Available(); !ok {
		return nil
	}
	version, _ := abi()
	attr := handled(version)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	rules := ruleset{fd: fd, handled: attr.Handled_access_fs}
	// Root can read these by their modes alone.
	for _, path := range append(step.Hidden, "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private") {
		rules.hidden = append(rules.hidden, system.Real(path))
	}
	for _, path := range step.Private {
		rules.private = append(rules.private, system.Real(path))
	}
	for _, path := range slices.Concat(SystemDirs(), step.Read, step.Args[:1]) {
		rules.allow(system.Real(path), readAccess)
	}
	for _, path := range append(step.Write, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom") {
		rules.allow(system.Real(path), writeAccess)
	}
	if err := errors.Join(rules.err, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities()); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return forbidSockets()
}

// dropCapabilities leaves root only its rights over files, which Landlock bounds.
// The others would reach around it: to other processes' memory, raw sockets and the kernel.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var have, want [2]unix.CapUserData
	if err := unix.Capget(&header, &have[0]); err != nil {
		return err
	}
	keep := have[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER)
	want[0] = unix.CapUserData{Effective: keep, Permitted: keep}
	return unix.Capset(&header, &want[0])
}

type ruleset struct {
	fd              uintptr
	handled         uint64
	private, hidden []string
	err             error
}

// allow grants access to a path, less what is private or hidden in it. Landlock
// has no exceptions, so a folder with one is granted entry by entry.
func (r *ruleset) allow(path string, access uint64) {
	inside := func(other string) bool { return system.Within(other, path) }
	if slices.Contains(r.private, path) || slices.ContainsFunc(r.hidden, func(h string) bool { return system.Within(path, h) }) {
		return
	}
	holdsPrivate := slices.ContainsFunc(r.private, inside)
	if !holdsPrivate && !slices.ContainsFunc(r.hidden, inside) {
		r.add(path, access)
		return
	}
	if !holdsPrivate {
		r.add(path, unix.LANDLOCK_ACCESS_FS_READ_DIR)
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays forbidden
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			r.allow(filepath.Join(path, entry.Name()), access)
		}
	}
}

func (r *ruleset) add(path string, access uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return // nothing there to allow
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileAccess
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
	if rule.Allowed_access == 0 {
		return
	}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		r.err = fmt.Errorf("allow %s: %w", path, errno)
	}
}
