package ir

// Variables turns reads and writes of mutable variables into SSA form. Note
// each block's reads and writes in their order, analyze the function, and Finish.
type Variables struct {
	f *Func
	// last is a variable's value at the end of a block, as far as it is known.
	last map[variableAt]*Value
	// writes has the only write of a variable, or nil if there are several.
	writes  map[int]*variableWrite
	pending []variableRead
}

type variableAt struct {
	block    int32
	variable int
}

type variableWrite struct {
	block *Block
	value *Value
}

// variableRead is a placeholder for a variable's value on entry to a block.
type variableRead struct {
	variable int
	value    *Value
}

// NewVariables starts with variables that are all zero.
func NewVariables(f *Func) *Variables {
	return &Variables{f: f, last: map[variableAt]*Value{}, writes: map[int]*variableWrite{}}
}

// Write sets a variable.
func (vs *Variables) Write(b *Block, variable int, v *Value) {
	vs.last[variableAt{b.ID, variable}] = v
	if _, again := vs.writes[variable]; again {
		vs.writes[variable] = nil
	} else {
		vs.writes[variable] = &variableWrite{b, v}
	}
}

// Read gives a variable's value, which is only a placeholder until Finish.
func (vs *Variables) Read(b *Block, variable int, t Type, pos Pos) *Value {
	at := variableAt{b.ID, variable}
	if v := vs.last[at]; v != nil {
		return v
	}
	v := vs.f.NewValue(b, Phi, t, pos)
	vs.last[at] = v
	vs.pending = append(vs.pending, variableRead{variable, v})
	return v
}

// Finish makes the phis. It gives up, with false, if the function would have
// more than limit values.
func (vs *Variables) Finish(limit int32) bool {
	entry := vs.f.Blocks[0]
	var zeros []*Value
	for ; len(vs.pending) > 0; vs.pending = vs.pending[1:] {
		if vs.f.NumValues > limit {
			return false
		}
		variable, v := vs.pending[0].variable, vs.pending[0].value
		b := v.Block
		switch write, written := vs.writes[variable]; {
		case !written || len(b.Preds) == 0:
			v.Op, v.Block = Const, entry
			zeros = append(zeros, v)
		case write != nil && write.block != b && write.block.Dominates(b):
			v.Become(write.value)
		default:
			for _, pred := range b.Preds {
				v.Args = append(v.Args, vs.Read(pred, variable, v.Type, v.Pos))
			}
			b.Phis = append(b.Phis, v)
		}
	}
	entry.Values = append(zeros, entry.Values...)
	vs.f.RemoveCopies()
	return true
}
