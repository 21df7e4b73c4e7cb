// Package schema holds clawd's formats as plain types, parsed and validated:
// the config, source references, the lockfile, plugin.json, SKILL.md
// frontmatter, and the contract and recipes that the later stages pass on.
package schema
