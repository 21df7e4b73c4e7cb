package schema

// The limits on input. Anything past one is refused before it costs more.
const (
	MaxTreeBytes = 1 << 30 // a source or download, unpacked
	MaxTreeFiles = 200_000
	MaxTreeDepth = 64
	MaxTextBytes = 8 << 20 // a config, manifest, SKILL.md or Nix file
)
