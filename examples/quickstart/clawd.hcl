# clawd finds your agent by itself, so one block is a whole config.
plugin "worldclock" {
  source = "path:./worldclock"
}
