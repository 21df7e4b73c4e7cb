package schema

import (
	"encoding/json"
	"errors"
	"strings"
)

// ManifestName is the file in which a plugin declares its contract.
const ManifestName = "plugin.json"

// ErrForeignManifest means that a plugin.json is plainly some other tool's, or declares nothing.
var ErrForeignManifest = errors.New("plugin.json is not a clawd manifest")

// Manifest is a parsed plugin.json. Its paths are clean, and relative to its folder.
type Manifest struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Description string            `json:"description"`
	Skills      Strings           `json:"skills"` // nil if not given
	Bin         map[string]string `json:"bin"`
	Tools       Strings           `json:"tools"`
	Needs       Needs             `json:"needs"`
	Build       *Build            `json:"build"`

	file jsonFile
}

// PosOf returns the line of a value, given by its keys and indexes. It is for errors: it reads the text again.
func (m *Manifest) PosOf(path ...string) Pos { return m.file.at(path...) }

// Build says how to make the commands whose files are not in the source. One builder is set.
type Build struct {
	Go       *GoOptions       `json:"go"`
	Cargo    *CargoOptions    `json:"cargo"`
	NPM      *NPMOptions      `json:"npm"`
	Download map[string]Asset `json:"download"` // by System, or AnySystem
	Script   Strings          `json:"script"`   // lines of shell

	Tools []string          `json:"tools"` // commands that the build runs
	Env   map[string]string `json:"env"`
}

// AnySystem is the key of the download for systems that have none of their own.
const AnySystem = "any"

// GoOptions are those of build.go.
type GoOptions struct {
	Dir      string   `json:"dir"`
	Packages []string `json:"packages"`
	Tags     []string `json:"tags"`
	LDFlags  []string `json:"ldflags"`
	CGO      *bool    `json:"cgo"`
}

// CargoOptions are those of build.cargo.
type CargoOptions struct {
	Dir               string   `json:"dir"`
	Features          []string `json:"features"`
	NoDefaultFeatures bool     `json:"noDefaultFeatures"`
}

// NPMOptions are those of build.npm.
type NPMOptions struct {
	Dir    string `json:"dir"`
	Script string `json:"script"`
}

// Asset is one system's download.
type Asset struct {
	URL    string `json:"url"`
	Hash   string `json:"hash"`   // SRI, once parsed
	Dir    string `json:"dir"`    // the folder in the archive that the bin paths start from
	Unpack *bool  `json:"unpack"` // nil leaves it to the URL's ending
}

// IsArchive reports whether the download is unpacked, and not the command itself.
func (a Asset) IsArchive() bool {
	if a.Unpack != nil {
		return *a.Unpack
	}
	name, _, _ := strings.Cut(strings.ToLower(a.URL), "?")
	for _, ending := range []string{".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".zip"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

// Strings is a JSON list of strings, or one string alone.
type Strings []string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Strings) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*s = Strings{""}
		return json.Unmarshal(data, &(*s)[0])
	}
	return json.Unmarshal(data, (*[]string)(s))
}
