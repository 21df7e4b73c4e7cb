package schema

// SourceKind says how a source is fetched.
type SourceKind string

// The kinds of source.
const (
	GitSource  SourceKind = "git"
	PathSource SourceKind = "path"
	NPMSource  SourceKind = "npm"
)

// Source is a parsed source reference.
type Source struct {
	Kind SourceKind
	Raw  string // as the user wrote it, trimmed

	URL     string // git: the remote, before insteadOf and mirrors
	Ref     string // a branch or tag; "" means the remote's HEAD
	Rev     string // a commit that holds the pin still
	Dir     string // the plugin's folder in the tree, clean and local; "" at the root
	NarHash string
	// RefAndDir is what follows /tree/ in a pasted URL. Only the remote's refs
	// can tell where the ref ends and the folder begins.
	RefAndDir string

	Path string // path: an absolute folder

	Package string // npm
	Range   string // a version, range or tag; "" means latest
}
