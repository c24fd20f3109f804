package lower

import "github.com/simtbox/simtbox/internal/ir"

// maxFolded is the largest constant that moves from an address into the static offset.
const maxFolded = 16 << 10

// foldOffsets lets accesses at constant distances share one base, and so one
// bounds check. The base lies within the guards of a valid address, so a module
// whose memory has none keeps its addresses.
func foldOffsets(c *compiler) {
	if c.config.Base == 0 {
		return
	}
	b := c.f.builder(true)
	b.rebuild(func(v *ir.Value) *ir.Value {
		if isLoad(v) || isStore(v) {
			base, addend := splitConstant(v.Args[0])
			near := nearPart(addend, maxFolded)
			v.Args[0], v.Aux = b.add(base, b.i32(int(addend-near))), v.Aux+uint64(near)
		}
		return b.place(v)
	})
}
