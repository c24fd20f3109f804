package lower_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

// expectForEach runs `uint32_t result = expression` of floats x, y and z in both executors, and at each width.
func expectForEach(t *testing.T, expression string, operands [][3]float32, want func(x, y, z float32) uint32, same func(a, b uint32) bool) {
	t.Helper()
	r := newRig(t, load(t, `#include "simt_api/asc_simt.h"
__global__ void k(const float* in, uint32_t* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2];
    out[i] = `+expression+";\n}"))
	n := uint32(len(operands))
	in, out := r.allocate(12*n), r.allocate(4*n)
	if _, err := binary.Encode(r.bytes(in, 12*n), binary.LittleEndian, operands); err != nil {
		t.Fatal(err)
	}
	var wanted []uint32
	for _, o := range operands {
		wanted = append(wanted, want(o[0], o[1], o[2]))
	}
	launch := r.launch("k", machine.Dim3{n/256 + 1, 1, 1}, machine.Dim3{256, 1, 1}, uint64(in), uint64(out), uint64(n))
	for _, width := range append([]int{0}, widths...) {
		results := r.bytes(out, 4*n)
		clear(results)
		if width == 0 {
			r.interpret(launch)
		} else if fault, err := r.run(launch, variant{width: width}); fault != nil || err != nil {
			t.Fatal(fault, err)
		}
		for i, o := range operands {
			if got := binary.LittleEndian.Uint32(results[4*i:]); !same(got, wanted[i]) {
				t.Fatalf("%s of %x at width %d is %#x, want %#x", expression, o, width, got, wanted[i])
			}
		}
	}
}

func sameBits(a, b uint32) bool  { return a == b }
func sameFloat(a, b uint32) bool { return a == b || bothNaN(wasm.F32, uint64(a), uint64(b)) }

func fused(x, y, z float32) float32 {
	if rough := float64(x)*float64(y) + float64(z); rough == 0 || math.IsNaN(rough) || math.IsInf(rough, 0) {
		return float32(rough)
	}
	product := big.NewFloat(float64(x) * float64(y)).SetPrec(600)
	nearest, _ := product.Add(product, big.NewFloat(float64(z))).Float32()
	return nearest
}

// hardSums has operands for which rounding twice is wrong, each among harmless ones so that no other lane betrays it.
func hardSums(factor float32) (operands [][3]float32, hard int) {
	random := rand.New(rand.NewPCG(uint64(math.Float32bits(factor)), 0))
	scaled := func(x float64, exponent int) float32 {
		return float32(math.Ldexp(x, exponent) * float64(1-2*random.IntN(2)))
	}
	for range 600 {
		whole, exponent := float64(random.IntN(1<<23)|1<<23), random.IntN(200)-120
		nearOne := float64(1+random.IntN(9)) * 0x1p-23
		candidates := [][3]float32{
			// The product is halfway, or nearly half a step of a normal or a subnormal float.
			{scaled(float64(int(whole*2/float64(factor))|1), exponent), factor, scaled(whole, exponent-70)},
			{scaled(1/float64(factor), exponent-1), factor, scaled(whole, exponent)},
			{scaled(1+nearOne, exponent-1), float32(1 - nearOne), scaled(whole, exponent)},
			{scaled(1+nearOne, -100), scaled(1-nearOne, -50), scaled(whole/4, -149)},
			{math.Float32frombits(random.Uint32()), factor, math.Float32frombits(random.Uint32())},
		}
		for _, o := range candidates {
			if fused(o[0], o[1], o[2]) != float32(float64(o[0])*float64(o[1])+float64(o[2])) {
				hard++
			}
			group := slices.Repeat([][3]float32{{1, 1, 1}}, 16)
			group[random.IntN(16)] = o
			operands = append(operands, group...)
		}
	}
	for _, x := range edges[wasm.F32] {
		for _, z := range edges[wasm.F32] {
			operands = append(operands, [3]float32{math.Float32frombits(uint32(x)), factor, math.Float32frombits(uint32(z))})
		}
	}
	return operands, hard
}

func TestFusedMultiplyAddRoundsOnce(t *testing.T) {
	for _, factor := range []float32{3, 641, 4097} {
		operands, hard := hardSums(factor)
		if hard < 500 {
			t.Errorf("only %d sums with the factor %v would show a second rounding", hard, factor)
		}
		expectForEach(t, "__float_as_uint(fmaf(x, y, z))", operands, func(x, y, z float32) uint32 { return math.Float32bits(fused(x, y, z)) }, sameFloat)
		expectForEach(t, "__float_as_uint(fmaf(fmaf(fmaf(x, y, z), 1.0f, z), -1.0f, z))", operands,
			func(x, y, z float32) uint32 { return math.Float32bits(z - (fused(x, y, z) + z)) }, sameFloat)
		expectForEach(t, fmt.Sprintf("__float_as_uint(fmaf(fmaf(x, %v.0f, z), 2.0f, x))", factor), operands,
			func(x, _, z float32) uint32 { return math.Float32bits(fused(fused(x, factor, z), 2, x)) }, sameFloat)
	}
}

func TestConversionsOfEveryHalf(t *testing.T) {
	// Each half comes with the floats around the point halfway to the next.
	var operands [][3]float32
	for code := range uint32(1 << 16) {
		low, high := hostabi.FromHalf(code), min(max(hostabi.FromHalf(code+1), -1<<16), 1<<16)
		middle := math.Float32bits(low/2 + high/2)
		for _, bits := range []uint32{math.Float32bits(low), middle - 1, middle, middle + 1, code<<16 | 1} {
			operands = append(operands, [3]float32{math.Float32frombits(bits), float32(code)})
		}
	}
	expectForEach(t, "__builtin_bit_cast(uint16_t, half(x))", operands, func(x, _, _ float32) uint32 { return hostabi.ToHalf(x) }, sameBits)
	expectForEach(t, "__float_as_uint(__ushort_as_half(y))", operands,
		func(_, y, _ float32) uint32 { return math.Float32bits(hostabi.FromHalf(uint32(y))) }, sameBits)
	expectForEach(t, "__float_as_uint(half(x))", operands,
		func(x, _, _ float32) uint32 { return math.Float32bits(hostabi.FromHalf(hostabi.ToHalf(x))) }, sameBits)
}

func TestAConstantLimitGivesWhatAVariableOneDoes(t *testing.T) {
	for _, limit := range []float32{0, float32(math.Copysign(0, -1)), 1.5, float32(math.NaN())} {
		var operands [][3]float32
		for _, x := range edges[wasm.F32] {
			operands = append(operands, [3]float32{math.Float32frombits(uint32(x)), limit})
		}
		differs := func(name string) string {
			return fmt.Sprintf("(__float_as_uint(%[1]s(x, __uint_as_float(%#[2]x))) ^ __float_as_uint(%[1]s(x, y)))", name, math.Float32bits(limit))
		}
		expectForEach(t, differs("fmaxf")+" | "+differs("fminf"), operands, func(_, _, _ float32) uint32 { return 0 }, sameBits)
	}
}
