package weave

import (
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/ssa"
	"github.com/simtbox/simtbox/internal/wasm"
)

// cells holds what the block's code changes: in variables, which become SSA
// form at the end, or in the frame that each group has in the core's state.
type cells struct {
	*lanes
	variables *ir.Variables
	// The variables of this code's values start at firstVariable, and those of no code yet at *freeVariable.
	firstVariable int
	freeVariable  *int
	// frame is the address that the present group's saved values are relative to.
	frame *ir.Value
	// slots has each saved variable's offset in a frame, up to frameEnd.
	slots    map[int]int
	frameEnd int
	// frameSize is the bytes per thread, and stands in for a constant until all slots are known.
	frameSize *ir.Value
}

func newCells(l *lanes, thread *ssa.Function) *cells {
	return &cells{
		lanes: l, variables: ir.NewVariables(l.Func), freeVariable: new(variablesOf(thread)),
		slots: map[int]int{}, frameSize: l.Append(l.Blocks[0], ir.Param, wasm.I32, 0),
	}
}

// nested gives the cells for a row's round, which saves nothing and shares only the block's own variables.
func (c *cells) nested(l *lanes, round *ssa.Function) *cells {
	inner := &cells{lanes: l, variables: c.variables, firstVariable: *c.freeVariable}
	*c.freeVariable += variablesOf(round)
	return inner
}

func variablesOf(f *ssa.Function) int { return int(max(f.NumValues, f.NumBlocks)) * roles * maxParts }

func (c *cells) number(variable int) int {
	if variable < 0 {
		return variable
	}
	return c.firstVariable + variable
}

// cell is a variable with one scalar, or with a group's vectors.
type cell struct {
	variable int
	t        ir.Type
	varying  bool
	// saved puts it in the group's frame.
	saved bool
}

// A value has maxParts variables for each of its roles.
const maxParts = 8

const (
	roleOwn = iota
	roleLocal
	roleKept
	roleMask
	roles
)

// variableOf numbers the first variable that a value has for a role.
func variableOf(v *ir.Value, role int) int { return (int(v.ID)*roles + role) * maxParts }

func (c *cells) get(variable int, t ir.Type) *ir.Value {
	return c.variables.Read(c.Block, c.number(variable), t, c.Pos)
}

func (c *cells) set(variable int, v *ir.Value) { c.variables.Write(c.Block, c.number(variable), v) }

// layout gives the type and number of a cell's parts.
func (c *cells) layout(of cell) (ir.Type, int) {
	if of.varying {
		return wasm.V128, c.vectorCount(of.t)
	}
	return of.t, 1
}

// slot gives a saved variable's place in the state, relative to the frame. Places are handed
// out at the first use.
func (c *cells) slot(variable int, t ir.Type) int {
	offset, known := c.slots[variable]
	if !known {
		size := int(t.Size())
		offset = (c.frameEnd + size - 1) / size * size
		c.slots[variable], c.frameEnd = offset, offset+size
	}
	return abi.FrameStart + offset
}

// read gives a cell's parts.
func (c *cells) read(of cell) []*ir.Value {
	t, count := c.layout(of)
	parts := make([]*ir.Value, count)
	for i := range parts {
		if of.saved {
			parts[i] = c.LoadState(t, c.frame, c.slot(of.variable+i, t))
		} else {
			parts[i] = c.get(of.variable+i, t)
		}
	}
	return parts
}

// write sets a cell's parts, in all lanes.
func (c *cells) write(of cell, parts ...*ir.Value) {
	for i, part := range parts {
		if of.saved {
			c.StoreState(c.frame, c.slot(of.variable+i, part.Type), part)
		} else {
			c.set(of.variable+i, part)
		}
	}
}

// forget tells that a cell's old content is of no use, so that it need not stay in a register.
func (c *cells) forget(of cell) {
	if t, count := c.layout(of); !of.saved {
		c.write(of, ssa.RepeatValue(c.Constant(t, 0), count)...)
	}
}

// enterGroup starts the code for the group whose first thread is given.
func (c *cells) enterGroup(firstThread *ir.Value) {
	c.firstThread, c.frame = firstThread, c.Add(c.state, c.Op(wasm.I32Mul, firstThread, c.frameSize))
}

// finishFrames gives the bytes that each thread saves, once all code is written.
func (c *cells) finishFrames() int {
	size := (c.frameEnd + 15) &^ 15 / c.width
	c.frameSize.Become(c.I32(size))
	return size
}
