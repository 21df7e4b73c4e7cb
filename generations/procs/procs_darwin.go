package procs

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// arguments decodes kern.procargs2: a count, the executable, padding, the arguments.
func arguments(pid int) []string {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(len(args), int(binary.NativeEndian.Uint32(data)))]
}

// List returns this user's other processes. Without cgo, only lsof can name their files.
func List(depth Depth) ([]Process, error) {
	args := []string{"-nPw", "-Fpn", "-u", strconv.Itoa(os.Getuid())}
	if depth == Glance {
		args = append(args, "-a", "-d", "txt,cwd,10,255") // shells keep their script at 10 or 255
	}
	out, err := exec.Command("/usr/sbin/lsof", args...).Output()
	if len(out) == 0 && err != nil { // it also fails when one process ends meanwhile
		return nil, fmt.Errorf("list open files with lsof: %w", err)
	}
	var all []Process
	mine := true
	for line := range strings.Lines(string(out)) {
		switch value := strings.TrimSuffix(line[1:], "\n"); {
		case line[0] == 'p':
			pid, _ := strconv.Atoi(value)
			if mine = pid == os.Getpid(); !mine {
				all = append(all, Process{PID: pid, Args: arguments(pid)})
			}
		case line[0] == 'n' && !mine:
			all[len(all)-1].Files = append(all[len(all)-1].Files, value)
		}
	}
	return all, nil
}
