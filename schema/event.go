package schema

// Progress receives what a long step is doing for a plugin, such as "fetching"
// or "building padel". An empty step means that the plugin is done. It may be
// called from several goroutines, and may be nil.
type Progress func(plugin, step string)

// Report calls p if there is one.
func (p Progress) Report(plugin, step string) {
	if p != nil {
		p(plugin, step)
	}
}
