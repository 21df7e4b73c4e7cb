package procs

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"clawd/generations/disk"
)

func arguments(pid int) []string {
	data, _ := disk.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	if len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// List returns the other processes that this user may inspect.
func List(depth Depth) ([]Process, error) {
	names, err := disk.List("/proc")
	var all []Process
	self := os.Getpid()
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == self {
			continue
		}
		dir := "/proc/" + name
		exe, err := os.Readlink(dir + "/exe")
		if err != nil { // gone, another user's, or the kernel's
			continue
		}
		cwd, _ := os.Readlink(dir + "/cwd")
		p := Process{PID: pid, Args: arguments(pid), Files: []string{exe, cwd}}
		if depth == Thorough || runsLink(p.Args) {
			p.Files = append(p.Files, openFiles(dir)...)
		}
		if depth == Thorough {
			p.Files = append(p.Files, mappedFiles(dir)...)
		}
		all = append(all, p)
	}
	return all, err
}

// runsLink reports whether an interpreter may have got its script through a link, so that only an open file tells which it is.
func runsLink(args []string) bool {
	for i := 1; i < min(len(args), 3); i++ {
		if strings.HasPrefix(args[i], "/") {
			real, _ := filepath.EvalSymlinks(args[i])
			return real != args[i]
		}
	}
	return false
}

func openFiles(dir string) (paths []string) {
	fds, _ := disk.List(dir + "/fd")
	for _, fd := range fds {
		if path, err := os.Readlink(dir + "/fd/" + fd); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func mappedFiles(dir string) (paths []string) {
	maps, _ := os.ReadFile(dir + "/maps")
	for line := range strings.Lines(string(maps)) {
		if i := strings.IndexByte(line, '/'); i >= 0 {
			paths = append(paths, strings.TrimSuffix(line[i:], "\n"))
		}
	}
	return paths
}
