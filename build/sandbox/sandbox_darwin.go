package sandbox

// Available reports whether steps are confined on this machine, and why not.
func Available() (ok bool, why string) { return false, "macOS has no Landlock" }

func confine(Step) error { return nil }

// macOS cannot hand orphans to an ancestor, so only the step's process group is ended.
func adoptOrphans() {}

func killOrphans() {}
