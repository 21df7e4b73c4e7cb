package schema

import (
	"encoding/json"
	"errors"
)

// LockVersion is the format of the lockfiles that this clawd writes.
const LockVersion = 1

// ErrNewerLock is the cause of the error for a lockfile of a later format.
var ErrNewerLock = errors.New("written by a newer clawd")

// Lock is a parsed clawd.lock. Fields are in the order of their JSON names, so that the file is sorted.
type Lock struct {
	Plugins map[string]Pin `json:"plugins"`
	Version int            `json:"version"`
}

// Pin holds one plugin still, on every platform.
type Pin struct {
	// Deps has the npm dependency trees of packages that ship no lockfile, by
	// NPMBuild.Deps: the package's folder in the source, or "." for its root.
	Deps map[string]NPMTree `json:"deps,omitempty"`
	// Dir and Ref are what a pasted URL turned out to mean.
	Dir        string  `json:"dir,omitempty"`
	FirstParty bool    `json:"firstParty,omitempty"`
	Hash       string  `json:"hash,omitempty"` // the NAR hash of the whole git tree
	NPM        *NPMPin `json:"npm,omitempty"`
	Ref        string  `json:"ref,omitempty"`
	Rev        string  `json:"rev,omitempty"`
	Source     string  `json:"source"`
}

// NPMPin is the package of an npm: source, or the one that gives a first-party plugin its commands.
type NPMPin struct {
	Integrity string `json:"integrity"`
	Package   string `json:"package"`
	// Systems, for a first-party plugin, are those that use this package and not upstream's recipe.
	Systems []System `json:"systems,omitempty"`
	Version string   `json:"version"`
}

// NPMTree is the "packages" object of a package-lock.json, without registry addresses.
type NPMTree map[string]json.RawMessage
