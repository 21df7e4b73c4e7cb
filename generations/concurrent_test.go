package generations

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"clawd/generations/store"
	"clawd/schema/testkit"
)

func runJob(job string, w world) error {
	for _, s := range scenarios() {
		if s.name == job {
			return s.run(w)
		}
	}
	switch job {
	case "uninstall":
		return w.with(true, func(h *Home) error { _, err := h.Uninstall(context.Background(), false); return err })
	case "hold":
		return w.locked(func(*Home, *Profile) error {
			fmt.Println("locked")
			_, err := io.Copy(io.Discard, os.Stdin)
			return err
		})
	}
	seed, _ := strconv.ParseUint(job, 10, 64)
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range 8 {
		var err error
		switch choice := random.IntN(4); {
		case round == 0 || choice < 2:
			err = w.apply(set{"a": 1 + random.IntN(9), "bcd"[choice%3:][:1]: 1 + random.IntN(3)}, SwitchOptions{})
		case choice == 2:
			if err = w.rollback(0); err != nil && strings.Contains(err.Error(), "no earlier generation") {
				err = nil
			}
		default:
			_, err = w.gc(GCOptions{Keep: 3})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func TestSixteenRunsShareAnEmptyHome(t *testing.T) {
	w := newWorld(t)
	var runs, reader sync.WaitGroup
	for seed := range 16 {
		runs.Go(func() {
			if out, err := w.child(strconv.Itoa(seed), "").CombinedOutput(); err != nil {
				t.Errorf("run %d: %v\n%s", seed, err, out)
			}
		})
	}
	ctx, stop := context.WithCancel(t.Context())
	reader.Go(func() {
		for installed := false; ctx.Err() == nil; {
			data, err := os.ReadFile(w.in(".local/bin/a"))
			if err != nil { // a lookup that stalls can be overtaken by a switch and a gc
				data, err = os.ReadFile(w.in(".local/bin/a"))
			}
			if installed = installed || err == nil; installed && !bytes.HasPrefix(data, []byte("#!/bin/sh\necho a ")) {
				t.Errorf("read %q, %v", data, err)
				return
			}
		}
	})
	runs.Wait()
	stop()
	reader.Wait()
	equal(t, "damage", w.verify(t), "[]")
	w.mustApply(t, first)
	w.shows(t, first, true)
}

func TestAWaitingRunNamesTheHolder(t *testing.T) {
	for _, exclusive := range []bool{false, true} {
		w := newWorld(t)
		holder := w.child("hold", "")
		holder.Args = []string{"/usr/bin/clawd", "add", "--env=TOKEN=hunter2"}
		release, _ := holder.StdinPipe()
		out, _ := holder.StdoutPipe()
		testkit.Must(t, holder.Start())
		_, err := bufio.NewReader(out).ReadString('\n')
		testkit.Must(t, err)

		var told []string
		h, err := Open(t.Context(), w.in(dataDir), store.Options{Exclusive: exclusive, Waiting: func(whom string) {
			told = append(told, whom)
			release.Close()
		}})
		testkit.Must(t, err)
		_, err = h.Profile(User).Lock(t.Context())
		testkit.Must(t, errors.Join(err, holder.Wait(), h.Close()))
		equal(t, "waited for", told, fmt.Sprintf("[clawd add (pid %d)]", holder.Process.Pid))
	}
}

func TestARunThatWaitedForUninstallStartsAfresh(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, first)
	leaving := w.open(t, true)
	h, err := Open(t.Context(), w.in(dataDir), store.Options{Waiting: func(string) {
		_, err := leaving.Uninstall(t.Context(), false)
		testkit.Must(t, errors.Join(err, leaving.Close()))
	}})
	testkit.Must(t, err)
	defer h.Close()
	equal(t, "the home", w.snapshot(t, dataDir), "map[clawd.format:format 1\nfolders 3\n]")
}

func TestGCSparesWhatAProcessUses(t *testing.T) {
	w := newWorld(t)
	w.mustApply(t, set{"a": 1, "b": 1, "c": 1, "d": 1}, set{})
	entry := func(name string) string { return w.in(dataDir, "store", string(pluginEntry(name, 1))) }
	opened, err := os.Open(entry("c") + "/run")
	testkit.Must(t, err)
	defer opened.Close()
	server := exec.Command("sh", "-c", "echo up; read line", "sh", "--dir="+entry("a"), "--token=hunter2")
	server.Dir, server.ExtraFiles = entry("b"), []*os.File{opened}
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	testkit.Must(t, server.Start())
	_, _ = out.Read(make([]byte, 8))

	res, err := w.gc(GCOptions{})
	in.Close()
	_ = server.Wait()
	testkit.Must(t, err)
	equal(t, "removed", res.Entries, sortedSet([]store.Entry{pluginEntry("c", 1), pluginEntry("d", 1), libEntry("d", 1)}))
	equal(t, "in use", res.InUse, []Process{{server.Process.Pid, "sh", sortedSet([]store.Entry{pluginEntry("a", 1), pluginEntry("b", 1), libEntry("c", 1)})}})
	equal(t, "what a needs", testkit.Read(t, entry("a"), "run"), script("a", 1))
}
