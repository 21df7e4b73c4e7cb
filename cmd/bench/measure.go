package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// meterFlag makes this program time one command. A child's peak memory counts
// that of the process which started it, so that must be a small one.
const meterFlag = "-meter"

// sample is what one run of a job cost.
type sample struct {
	time time.Duration
	peak int64 // bytes, of the largest process
}

func meter(args []string) int {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	fmt.Println(int64(took), peak)
	return 0
}

// timed runs commands one after another.
func timed(cmds ...*exec.Cmd) sample {
	var total sample
	for _, cmd := range cmds {
		metered := exec.Command(get(os.Executable()), append([]string{meterFlag, cmd.Path}, cmd.Args[1:]...)...)
		metered.Env, metered.Dir = cmd.Env, cmd.Dir
		var s sample
		get(fmt.Sscan(output(metered), &s.time, &s.peak))
		total = sample{total.time + s.time, max(total.peak, s.peak)}
	}
	return total
}

func stopwatch(job func()) sample {
	start := time.Now()
	job()
	return sample{time: time.Since(start)}
}

// medians runs the jobs in turn, runs times over, so that a slow spell of the machine hits them all.
func medians(runs int, jobs ...func() sample) []sample {
	all := make([][]sample, len(jobs))
	for range runs {
		for i, job := range jobs {
			all[i] = append(all[i], job())
		}
	}
	result := make([]sample, len(jobs))
	for i, samples := range all {
		slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.time, b.time) })
		result[i] = sample{samples[runs/2].time, slices.MaxFunc(samples, func(a, b sample) int { return cmp.Compare(a.peak, b.peak) }).peak}
	}
	return result
}

// settle writes out what the set-up left dirty, which would otherwise be charged to whoever syncs next.
func settle() { syscall.Sync() }

func ms(d time.Duration) string {
	if d.Abs() < 100*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprint(d.Milliseconds())
}

func mb(bytes int64) string { return fmt.Sprint((bytes + 500_000) / 1_000_000) }

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }
