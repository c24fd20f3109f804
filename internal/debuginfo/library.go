package debuginfo

// InLibrary reports whether an instruction is part of a function of simtbox's
// headers or the system's, even if that was inlined into the user's code.
func (t *Table) InLibrary(codeOffset uint32) bool {
	if len(t.UserFrames(codeOffset)) == 0 {
		return true
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	i := t.units.find(uint64(codeOffset))
	return i >= 0 && !IsUserFile(t.units[i].value.frames(t.data, uint64(codeOffset))[0].File)
}
