package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const socket = "server.sock"

// send asks the server, which it starts if there is none.
func send(req request) (res response, err error) {
	// One command at a time, so that two cannot both start a server.
	lock, err := os.Create("client.lock")
	if err != nil {
		return res, err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return res, err
	}

	conn, err := net.Dial("unix", socket)
	if err != nil && req.Verb == "stop" {
		return response{Result: stopped}, nil
	} else if err != nil {
		if conn, err = start(); err != nil {
			return res, err
		}
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	if err := json.NewEncoder(conn).Encode(req); err != nil {
		return res, err
	}
	err = json.NewDecoder(conn).Decode(&res)
	return res, err
}

// start runs this program as the server, and connects to it. The server inherits
// the variables that clawd's launcher set, and a socket that is already
// listening, so there is nothing to wait for.
func start() (net.Conn, error) {
	if _, err := loadSettings(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	_ = os.Remove(socket) // of a server that has ended
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	file, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer file.Close()

	server := exec.Command(self, "serve")
	server.ExtraFiles = []*os.File{file}
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := server.Start(); err != nil {
		return nil, fmt.Errorf("start the server: %w", err)
	}
	return net.Dial("unix", socket)
}
