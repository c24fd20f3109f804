package machine

// UnsetWord fills the fresh memory of a checked program's host, which tells the checker what was
// never set. It is no likely integer, float or pair of halves, and none of its bytes is a bool.
const UnsetWord uint32 = 0x7da77cb9

// UnsetByte is the byte of that pattern at an offset into an object.
func UnsetByte(offset uint64) byte { return byte(UnsetWord >> (offset % 4 * 8)) }
