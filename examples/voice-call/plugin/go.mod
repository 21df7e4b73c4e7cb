module voicecall

go 1.20
