package toolchain

// WithoutLandlock makes the toolchain act as on a system that cannot confine it.
func (t *Toolchain) WithoutLandlock() *Toolchain {
	t.canConfine = false
	return t
}
