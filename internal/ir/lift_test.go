package ir_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/wasm"
)

// moduleOf gives a module that exports f(i32) -> i32, with that many more i32 locals.
func moduleOf(locals uint32, code wasm.Writer) []byte {
	var body, bodies wasm.Writer
	body.Locals([]wasm.LocalRun{{Count: locals, Type: wasm.I32}})
	body.Raw(code...)
	body.Op(wasm.LocalGet, 0)
	body.Op(wasm.End)
	bodies.U(1)
	bodies.Sized(body)
	module := wasm.Writer(wasm.Header + "\x01\x06\x01\x60\x01\x7f\x01\x7f" + "\x03\x02\x01\x00" + "\x07\x05\x01\x01f\x00\x00")
	module.Section(wasm.Section{ID: wasm.CodeSection, Content: bodies})
	return module
}

// generator writes random control flow, which leaves a hash of its path in local 0.
type generator struct {
	wasm.Writer
	*rand.Rand
}

// The locals before counter hold data. It counts rounds, so that every loop ends.
const counter = 8

func randomModule(seed uint64) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.nest(wasm.Block, 0)
	return moduleOf(counter, g.Writer)
}

func (g *generator) modulo(n uint32) {
	g.Op(wasm.LocalGet, g.Uint32N(2)*g.Uint32N(counter))
	g.Const(wasm.I32, uint64(n))
	g.Op(wasm.I32RemU)
}

func (g *generator) nest(op wasm.Opcode, depth uint32) {
	if op == wasm.If {
		g.modulo(3)
	}
	if g.Open(op); op == wasm.Loop {
		g.Op(wasm.LocalGet, counter)
		g.Const(wasm.I32, 1)
		g.Op(wasm.I32Add)
		g.Op(wasm.LocalTee, counter)
		g.Const(wasm.I32, 30)
		g.Op(wasm.I32GtU)
		g.Op(wasm.BrIf, depth)
	}
	if g.statements(depth + 1); op == wasm.If && g.IntN(2) == 0 {
		g.Op(wasm.Else)
		g.statements(depth + 1)
	}
	g.Op(wasm.End)
}

func (g *generator) statements(depth uint32) {
	for range 2 + g.IntN(6) {
		switch choice := g.IntN(24); {
		case choice < 7 && depth < 5:
			g.nest([]wasm.Opcode{wasm.Block, wasm.Loop, wasm.If}[choice%3], depth)
		case choice < 11:
			g.Op(wasm.LocalGet, g.Uint32N(counter))
			g.Op(wasm.LocalSet, 1+g.Uint32N(counter-1))
		case choice < 14:
			g.modulo(2)
			g.Op(wasm.BrIf, g.Uint32N(depth))
		case choice == 14:
			g.Op(wasm.Br, g.Uint32N(depth))
		case choice == 15:
			g.modulo(5)
			g.Op(wasm.BrTable, 3, g.Uint32N(depth), g.Uint32N(depth), 0, g.Uint32N(depth))
		default:
			g.Op(wasm.LocalGet, 0)
			g.Const(wasm.I32, g.Uint64()|1)
			g.Op(wasm.I32Mul)
			g.Op(wasm.LocalGet, 1+g.Uint32N(counter))
			g.Op(wasm.I32Add)
			g.Op(wasm.LocalSet, 0)
		}
	}
}

// evaluate runs a function that only computes.
func evaluate(f *ir.Func, argument uint64) uint64 {
	values := make([]uint64, f.NumValues)
	for b := f.Blocks[0]; ; {
		for _, v := range b.Values {
			switch v.Op {
			case ir.Const:
				values[v.ID] = v.Aux
			case ir.Param:
				values[v.ID] = argument
			default:
				values[v.ID], _ = ir.Eval(v.Op, values[v.Args[0].ID], values[v.Args[len(v.Args)-1].ID])
			}
		}
		if b.Kind == ir.Return {
			return values[b.Control.ID]
		}
		next := b.Succs[0]
		if b.Kind == ir.If && values[b.Control.ID] == 0 {
			next = b.Succs[1]
		}
		var brought []uint64
		for _, phi := range next.Phis {
			brought = append(brought, values[phi.Args[next.PredIndex(b)].ID])
		}
		for i, phi := range next.Phis {
			values[phi.ID] = brought[i]
		}
		b = next
	}
}

func TestLiftedCodeComputesWhatWazeroDoes(t *testing.T) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(t.Context())
	for seed := range uint64(1500) {
		binary := randomModule(seed)
		f := load(t, binary).Funcs[0]
		instance, err := runtime.Instantiate(t.Context(), binary)
		if err != nil {
			t.Fatal(err)
		}
		for argument := range uint64(12) {
			want, err := instance.ExportedFunction("f").Call(t.Context(), argument)
			if got := evaluate(f, argument); err != nil || uint32(got) != uint32(want[0]) {
				t.Fatalf("seed %d: f(%d) is %d, want %v (%v)", seed, argument, got, want, err)
			}
		}
	}
}

// The modules below would each take quadratic time with the plain algorithm.

func TestDominatorsOfFarApartBranches(t *testing.T) {
	const targets = 50_000
	var code wasm.Writer
	for range targets {
		code.Open(wasm.Block)
	}
	for i := range uint32(2 * targets) {
		code.Op(wasm.LocalGet, 0)
		code.Op(wasm.BrIf, i%targets)
	}
	code.Raw(bytes.Repeat([]byte{byte(wasm.End)}, targets)...)
	module, err := ir.Load(moduleOf(0, code))
	if err != nil {
		t.Fatal(err)
	}
	if blocks := module.Funcs[0].Blocks; blocks[len(blocks)-2].Dominator != blocks[0] {
		t.Errorf("the outermost block's dominator is %s", blocks[len(blocks)-2].Dominator)
	}
}

func TestAChainOfPhisCollapses(t *testing.T) {
	const locals = 45_000
	var code wasm.Writer
	for i := range uint32(locals) {
		code.Op(wasm.LocalGet, 0)
		code.Op(wasm.LocalSet, i+1)
	}
	code.Open(wasm.Loop)
	for i := range uint32(locals) {
		code.Op(wasm.LocalGet, i)
		code.Op(wasm.Drop)
	}
	for i := range uint32(locals) {
		code.Op(wasm.LocalGet, i+1)
		code.Op(wasm.LocalSet, i)
	}
	code.Op(wasm.LocalGet, 0)
	code.Op(wasm.BrIf, 0)
	code.Op(wasm.End)
	if phis := load(t, moduleOf(locals, code)).Funcs[0].Loops[0].Header.Phis; len(phis) > 0 {
		t.Errorf("%d phis are left, although every local equals the parameter", len(phis))
	}
}

func TestCodeThatMultipliesIsRefused(t *testing.T) {
	var nest, table wasm.Writer
	for range 200 {
		nest.Open(wasm.Loop)
	}
	for i := range uint32(30_000) {
		nest.Op(wasm.LocalGet, 0)
		nest.Op(wasm.BrIf, i%200)
	}
	nest.Raw(bytes.Repeat([]byte{byte(wasm.End)}, 200)...)
	refuses(t, moduleOf(0, nest), "too large")

	table.Op(wasm.LocalGet, 0)
	table.Open(wasm.Block)
	table.Open(wasm.Block)
	table.Op(wasm.LocalGet, 0)
	table.Op(wasm.BrTable, 99_999)
	table.Raw(bytes.Repeat([]byte{0, 1}, 50_000)...)
	refuses(t, moduleOf(0, table), "more than 65536 cases")
}
