package main

import (
	"fmt"
	"os/exec"
	"time"
)

// job is a row of the comparison.
type job struct {
	name   string
	target float64 // how many times faster than Nix
	quick  bool
	delay  time.Duration
	writes int // how many files it must publish durably
	// prepare is not timed. It comes before each installer's turn.
	prepare func(installer)
	run     func(installer) []*exec.Cmd
}

func (b *bench) compare(plugins int) {
	sources := b.publish("tool", plugins, pluginFiles)
	c, n := b.newClawd(sources, ""), b.newNix(sources)
	first, version, next := sources[0].name, 1, counter()
	bump := func() {
		version = next()
		get(b.server.Commit(first, pluginFiles("", first, version)))
	}
	one := func(command func(installer) *exec.Cmd) func(installer) []*exec.Cmd {
		return func(in installer) []*exec.Cmd { return []*exec.Cmd{command(in)} }
	}
	upgrade := func(in installer) []*exec.Cmd { return []*exec.Cmd{in.update(first), in.apply()} }
	// ready leaves both with the newest commits installed, and checks that.
	ready := func() {
		timed(append(upgrade(c), upgrade(n)...)...)
		checkSame(sources, version, c, n)
	}
	timed(c.lock(), n.lock())

	header(fmt.Sprintf("Job, %d plugins", plugins), "clawd ms", "Nix ms", "Times faster", "Target", "Floor ms", "Over floor", "clawd MB", "Nix MB")
	for _, j := range []job{
		{name: "Install from a lock, empty store", target: 10, writes: 1, prepare: func(in installer) { in.reset(true) }, run: one(installer.apply)},
		{name: "First lock", target: 6, writes: 1, prepare: func(in installer) { in.reset(false) }, run: one(installer.lock)},
		{name: "First lock, 50 ms a request", target: 20, writes: 1, delay: 50 * time.Millisecond, prepare: func(in installer) { in.reset(false) }, run: one(installer.lock)},
		{name: "`lock update`, nothing new", target: 7, run: one(func(in installer) *exec.Cmd { return in.update() })},
		{name: "One plugin changed: update and apply", target: 6, quick: true, writes: 2, prepare: func(installer) { bump(); settle() }, run: upgrade},
		{name: "`apply`, nothing to do", target: 5, quick: true, run: one(installer.apply)},
		{name: "`rollback`", target: 3.5, quick: true, writes: 1, prepare: func(in installer) { bump(); timed(upgrade(in)...); settle() }, run: one(installer.rollback)},
	} {
		if b.only.MatchString(j.name) {
			ready()
			b.compareJob(j, c, n)
			if j.target == 10 {
				checkSame(sources, version, c, n)
			}
		}
	}
	ready()
	before := version
	bump()
	ready()
	timed(c.rollback(), n.rollback())
	checkSame(sources, before, c, n)
	fmt.Println()
}

func (b *bench) compareJob(j job, c *clawd, n *nix) {
	b.server.SetDelay(j.delay)
	defer b.server.SetDelay(0)
	turn := func(in installer) func() sample {
		return func() sample {
			if j.prepare != nil {
				j.prepare(in)
			}
			return timed(j.run(in)...)
		}
	}
	if j.prepare != nil {
		j.prepare(c)
	}
	requests := b.record(func() { timed(j.run(c)...) })
	floor := func() sample {
		total := b.replay(requests).time
		for range j.run(c) {
			total += timed(c.command("--version")).time
		}
		for range j.writes {
			total += b.durableRename().time
		}
		return sample{time: total}
	}
	runs := b.runs
	if j.quick {
		runs *= 5
	} else if j.delay > 0 {
		runs = min(runs, 3) // Nix takes 20 seconds each time
	}
	m := medians(runs, turn(c), turn(n), floor)
	row(j.name, ms(m[0].time), ms(m[1].time), fmt.Sprintf("%.1f", ratio(m[1].time, m[0].time)), fmt.Sprint(j.target),
		ms(m[2].time), fmt.Sprintf("%.2f", ratio(m[0].time, m[2].time)), mb(m[0].peak), mb(m[1].peak))
}
