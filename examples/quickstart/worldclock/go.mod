module worldclock

go 1.20
