package generations

// Remember adds a file to the generation's Cache, under the profile's Lock.
func (g *Generation) Remember(name string, data []byte) { g.refresh(map[string][]byte{name: data}) }

// InPlace reports whether the current generation g has all its outward paths, with no switch under way.
func (p *Profile) InPlace(g *Generation) bool {
	spec, err := g.manifest()
	if err != nil || p.Interrupted() {
		return false
	}
	c, err := p.survey(&Change{From: g, To: g, old: spec, spec: spec})
	return err == nil && c.Empty()
}
