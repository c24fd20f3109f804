package lower_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// edges are the operands at which operations tend to go wrong, by type.
var edges = map[wasm.Type][]uint64{
	wasm.I32: {0, 1, 2, 3, 7, 16, 31, 32, 33, 48, 255, 1 << 15, 1<<24 + 1, 1<<31 - 1, 1 << 31, 1<<31 + 1, 1<<32 - 16, 1<<32 - 2, 1<<32 - 1},
	wasm.I64: {0, 1, 2, 5, 16, 32, 63, 64, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 1<<53 + 1, 1<<63 - 1, 1 << 63, 1<<64 - 16, 1<<64 - 1},
}

func init() {
	for _, x := range []float64{0, 0.5, 1, 1.5, 2.5, 3, 1e-40, 1e-310, 1 << 31, 1<<31 - 128, 1 << 32, 1 << 63, 1 << 64, 1e38, math.Inf(1), math.NaN()} {
		for _, x := range []float64{x, -x} {
			edges[wasm.F32] = append(edges[wasm.F32], uint64(math.Float32bits(float32(x))))
			edges[wasm.F64] = append(edges[wasm.F64], math.Float64bits(x))
		}
	}
}

// source is a way for a thread to come by an operand.
type source struct {
	emit func(code *wasm.Writer, t wasm.Type, slot uint32)
	// value gives the operand of a thread, from what its slot of memory holds.
	value func(t wasm.Type, thread int, slots func(thread int) uint64) uint64
}

const (
	threads  = 64
	slotSize = 32
)

var loadOf = map[wasm.Type]wasm.Opcode{wasm.I32: wasm.I32Load, wasm.I64: wasm.I64Load, wasm.F32: wasm.F32Load, wasm.F64: wasm.F64Load}

func cut(t wasm.Type, bits uint64) uint64 { return bits & (1<<(8*t.Size()) - 1) }

var ownSlot = source{
	func(code *wasm.Writer, t wasm.Type, slot uint32) {
		code.Op(wasm.LocalGet, 1)
		code.Op(loadOf[t], 0, slot)
	},
	func(_ wasm.Type, thread int, slots func(int) uint64) uint64 { return slots(thread) },
}

var firstSlot = source{
	func(code *wasm.Writer, t wasm.Type, slot uint32) {
		code.Op(wasm.LocalGet, 0)
		code.Op(loadOf[t], 0, slot)
	},
	func(_ wasm.Type, _ int, slots func(int) uint64) uint64 { return slots(0) },
}

// alignedRun is the first slot's value without its low bits, plus the thread's index.
var alignedRun = source{
	func(code *wasm.Writer, t wasm.Type, slot uint32) {
		firstSlot.emit(code, t, slot)
		shift, add := wasm.I32Shl, wasm.I32Add
		if t == wasm.I64 {
			shift, add = wasm.I64Shl, wasm.I64Add
		}
		code.Const(t, 4)
		code.Op(shift)
		code.Const(wasm.I32, 0)
		code.Op(wasm.Call, 0)
		if t == wasm.I64 {
			code.Op(wasm.I64ExtendI32U)
		}
		code.Op(add)
	},
	func(t wasm.Type, thread int, slots func(int) uint64) uint64 {
		return cut(t, slots(0)<<4+uint64(thread))
	},
}

func constant(bits uint64) source {
	return source{
		func(code *wasm.Writer, t wasm.Type, _ uint32) { code.Const(t, bits) },
		func(wasm.Type, int, func(int) uint64) uint64 { return bits },
	}
}

// kernelOf assembles k(slots), whose local 1 is the address of the thread's slots.
// Its functions 0 to 2 are thread_idx, ballot and barrier.
func kernelOf(t testing.TB, body wasm.Writer) *ir.Module {
	var code wasm.Writer
	code.Locals([]wasm.LocalRun{{Count: 8, Type: wasm.I32}})
	code.Const(wasm.I32, 0)
	code.Op(wasm.Call, 0)
	code.Const(wasm.I32, slotSize*64)
	code.Op(wasm.I32Mul)
	code.Op(wasm.LocalGet, 0)
	code.Op(wasm.I32Add)
	code.Op(wasm.LocalSet, 1)
	code.Raw(body...)
	code.Op(wasm.End)
	var function wasm.Writer
	function.Sized(code)
	binary := wasm.Writer(wasm.Header)
	for _, section := range []wasm.Section{
		{ID: wasm.TypeSection, Content: []byte{3, 0x60, 1, 0x7f, 1, 0x7f, 0x60, 1, 0x7f, 0, 0x60, 0, 0}},
		{ID: wasm.ImportSection, Content: []byte("\x03\x04simt\x0athread_idx\x00\x00\x04simt\x06ballot\x00\x00\x04simt\x07barrier\x00\x02")},
		{ID: wasm.FunctionSection, Content: []byte{1, 1}},
		{ID: wasm.MemorySection, Content: []byte{1, 0, 1}},
		{ID: wasm.ExportSection, Content: []byte{1, 1, 'k', 0, 3}},
		{ID: wasm.CodeSection, Content: append([]byte{1}, function...)},
	} {
		binary.Section(section)
	}
	module, err := ir.Load(binary)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Each operation, on operands of each shape, gives what ir.Eval does. As the
// scalar forms are wazero's own, this checks Eval too.
func TestOperationsOfEveryShape(t *testing.T) {
	for op := range wasm.FirstFreeOpcode {
		if op.Info().Class == wasm.Numeric && op < wasm.F32SumF64 {
			t.Run(op.String(), func(t *testing.T) { testOperation(t, op) })
		}
	}
}

func formsOf(op wasm.Opcode) (forms [][]source) {
	params := op.Info().Params
	lefts := []source{ownSlot, firstSlot}
	if params[0] == wasm.I32 || params[0] == wasm.I64 {
		lefts = append(lefts, alignedRun)
	}
	for _, left := range lefts {
		if len(params) == 1 {
			forms = append(forms, []source{left})
			continue
		}
		forms = append(forms, []source{left, ownSlot}, []source{left, firstSlot}, []source{firstSlot, left})
		for _, bits := range edges[params[1]][:17] {
			if _, ok := ir.Eval(op, 1, bits); ok {
				forms = append(forms, []source{left, constant(bits)})
			}
		}
	}
	return forms
}

func testOperation(t *testing.T, op wasm.Opcode) {
	info, forms := op.Info(), formsOf(op)
	var body wasm.Writer
	for i, form := range forms {
		body.Op(wasm.LocalGet, 1)
		for j, operand := range form {
			operand.emit(&body, info.Params[j], uint32(slotSize*i+8*j))
		}
		body.Op(op)
		body.Op(loadOf[info.Result]+wasm.I32Store-wasm.I32Load, 0, uint32(slotSize*i+16))
	}
	r, random := newRig(t, kernelOf(t, body)), rand.New(rand.NewPCG(uint64(op), 0))
	address := r.allocate(threads * 64 * slotSize)
	memory := r.bytes(address, threads*64*slotSize)
	slot := func(thread, form, field int) []byte { return memory[(thread*64+form)*slotSize+8*field:] }
	expect := func(thread, form int) (uint64, bool) {
		var operands [2]uint64
		for j, operand := range forms[form] {
			operands[j] = operand.value(info.Params[j], thread, func(thread int) uint64 { return binary.LittleEndian.Uint64(slot(thread, form, j)) })
		}
		return ir.Eval(op, operands[0], operands[1])
	}
	// Some operations have a faster form for groups in which all operands are small.
	var small bool
	fill := func(thread, form int) bool {
		for range 20 {
			for j, param := range info.Params {
				bits := edges[param][random.IntN(len(edges[param]))]
				if random.IntN(4) == 0 {
					bits = cut(param, random.Uint64())
				}
				if small && param == wasm.I64 {
					bits &= math.MaxInt32
				} else if small && param == wasm.F32 {
					bits = uint64(math.Float32bits(float32(int32(random.Uint32())>>random.IntN(32)) / 4))
				}
				binary.LittleEndian.PutUint64(slot(thread, form, j), bits)
			}
			if _, ok := expect(thread, form); ok {
				return true
			}
		}
		return false
	}
	launch := r.launch("k", machine.Dim3{1, 1, 1}, machine.Dim3{threads, 1, 1}, uint64(address))
	for _, width := range []int{1, 4, 16} {
		pool := r.pool(variant{width: width}, 1)
		for round := range 20 {
			small = round%4 == 3
			for form := range forms {
				for thread := 0; thread < threads; thread++ {
					if !fill(thread, form) {
						thread = -1
					}
				}
			}
			if fault, err := pool.Run(t.Context(), launch, machine.NoObserver{}); fault != nil || err != nil {
				t.Fatal(width, fault, err)
			}
			for i := range threads * len(forms) {
				thread, form := i%threads, i/threads
				want, _ := expect(thread, form)
				if got := cut(info.Result, binary.LittleEndian.Uint64(slot(thread, form, 2))); got != want && !bothNaN(info.Result, got, want) {
					t.Fatalf("width %d, form %d, thread %d with % x: got %#x, want %#x", width, form, thread, slot(thread, form, 0)[:16], got, want)
				}
			}
		}
		pool.Close()
	}
}

func bothNaN(t wasm.Type, a, b uint64) bool {
	if t == wasm.F32 {
		return math.IsNaN(float64(math.Float32frombits(uint32(a)))) && math.IsNaN(float64(math.Float32frombits(uint32(b))))
	}
	return t == wasm.F64 && math.IsNaN(math.Float64frombits(a)) && math.IsNaN(math.Float64frombits(b))
}
