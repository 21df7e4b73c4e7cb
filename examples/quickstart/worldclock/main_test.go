package main

import (
	"strings"
	"testing"
	"time"
)

func TestRun(t *testing.T) {
	now := time.Date(2027, 3, 13, 17, 0, 0, 0, time.UTC) // the day before New York's clocks go forward
	for want, args := range map[string][]string{
		"Sun 2027-03-14 02:00 +09:00": {"Asia/Tokyo"},
		"Sun 2027-03-14 12:00 -04:00": {"-days", "1"},
		"Sun 2027-03-14 13:00 -04:00": {"-add", "24h"},
		"Sat 2027-03-13 14:00 +00:00": {"-at", "9:00", "Europe/London"},
		"Mon 2027-03-15 13:00 +00:00": {"-at", "2027-03-15 09:00", "Europe/London"},
		"skip 2027-03-14 02:30":       {"-at", "2027-03-14 02:30"},
		"-at takes":                   {"-at", "noon"},
		`unknown zone "Paris"`:        {"Paris"},
	} {
		var out strings.Builder
		if err := run(append([]string{"-in", "America/New_York"}, args...), now, &out); err != nil {
			out.WriteString(err.Error())
		}
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q gave %q, want %q", args, &out, want)
		}
	}
}
