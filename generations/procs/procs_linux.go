package procs

import (
	"os"
	"strconv"
	"strings"

	"clawd/generations/disk"
)

func arguments(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	if len(data) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(data), "\x00"), "\x00")
}

// List returns the other processes that this user may inspect.
func List() ([]Process, error) {
	names, err := os.ReadDir("/proc")
	if disk.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var all []Process
	for _, name := range names {
		pid, err := strconv.Atoi(name.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		dir := "/proc/" + name.Name()
		exe, err := os.Readlink(dir + "/exe")
		if err != nil { // gone, another user's, or the kernel's
			continue
		}
		// A launcher is an open file until it execs, and its command an argument afterwards.
		open := append(files(dir), exe)
		all = append(all, Process{PID: pid, Args: arguments(pid), Files: open})
	}
	return all, nil
}

func files(dir string) (paths []string) {
	links := []string{dir + "/cwd"}
	fds, _ := os.ReadDir(dir + "/fd")
	for _, fd := range fds {
		links = append(links, dir+"/fd/"+fd.Name())
	}
	for _, link := range links {
		if path, err := os.Readlink(link); err == nil {
			paths = append(paths, path)
		}
	}
	maps, _ := os.ReadFile(dir + "/maps")
	for line := range strings.Lines(string(maps)) {
		if i := strings.IndexByte(line, '/'); i >= 0 {
			paths = append(paths, strings.TrimSuffix(line[i:], "\n"))
		}
	}
	return paths
}
