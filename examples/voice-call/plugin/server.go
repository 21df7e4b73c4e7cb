package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

var stopped = map[string]bool{"running": false}

type settings struct {
	From        string `json:"from"`
	Greeting    string `json:"greeting"`
	IdleSeconds int    `json:"idleSeconds"`
}

// loadSettings reads the config.json that clawd links into the state dir, and checks for the credentials.
func loadSettings() (s settings, err error) {
	for _, name := range []string{"TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN"} {
		if os.Getenv(name) == "" {
			return s, fmt.Errorf("%s is not set", name)
		}
	}
	text, err := os.ReadFile("config.json")
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	return s, err
}

type call struct {
	ID         string   `json:"id"`
	From       string   `json:"from"`
	To         string   `json:"to"`
	Ended      bool     `json:"ended"`
	Transcript []string `json:"transcript"`
}

type server struct {
	settings settings
	calls    map[string]*call
}

// serve answers on the socket that start handed over, until it is stopped or idle.
func serve() error {
	config, err := loadSettings()
	if err != nil {
		return err
	}
	listener, err := net.FileListener(os.NewFile(3, socket))
	if err != nil {
		return err
	}
	s := server{config, map[string]*call{}}
	for {
		idle := time.AfterFunc(time.Duration(config.IdleSeconds)*time.Second, func() { listener.Close() })
		conn, err := listener.Accept()
		idle.Stop()
		if err != nil {
			return os.Remove(socket)
		}
		if stop := s.answer(conn); stop {
			return nil
		}
	}
}

func (s *server) answer(conn net.Conn) (stop bool) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	var req request
	var res response
	err := json.NewDecoder(conn).Decode(&req)
	if err == nil {
		res.Result, err = s.handle(req)
	}
	if err != nil {
		res.Error = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(res) // the command may have been interrupted
	return req.Verb == "stop"
}

func (s *server) handle(req request) (any, error) {
	c := s.calls[req.CallID]
	switch {
	case req.Verb == "stop":
		return stopped, os.Remove(socket)
	case req.Verb == "status" && req.CallID == "":
		return map[string]any{
			"running": true, "pid": os.Getpid(), "version": version,
			"account": os.Getenv("TWILIO_ACCOUNT_SID"), "settings": s.settings, "calls": len(s.calls),
		}, nil
	case req.Verb == "init":
		if req.To == "" || req.Message == "" {
			return nil, errors.New("init needs --to and --message")
		}
		c = &call{ID: fmt.Sprint("call-", len(s.calls)+1), From: s.settings.From, To: req.To, Transcript: []string{s.settings.Greeting, req.Message}}
		s.calls[c.ID] = c
	case c == nil:
		return nil, fmt.Errorf("there is no call %q; give the id from init as --call-id", req.CallID)
	case req.Verb == "end":
		c.Ended = true
	case req.Verb == "continue":
		if c.Ended || req.Message == "" {
			return nil, errors.New("continue needs --message, and a call that has not ended")
		}
		c.Transcript = append(c.Transcript, req.Message)
	}
	return c, nil
}
