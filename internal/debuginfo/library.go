package debuginfo

// LibraryDiscriminator marks, in line tables, the library's code within a line of the user's.
const LibraryDiscriminator = 1

// InLibrary reports whether an instruction is part of a function of simtbox's
// headers or the system's, even if that was inlined into the user's code.
func (t *Table) InLibrary(codeOffset uint32) bool {
	if len(t.UserFrames(codeOffset)) == 0 {
		return true
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	i, address := t.units.find(uint64(codeOffset)), uint64(codeOffset)
	if i < 0 {
		return false
	}
	unit := t.units[i].value
	return unit.library.find(address) >= 0 || !IsUserFile(unit.frames(t.data, address)[0].File)
}
