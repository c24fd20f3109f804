package library_test

import (
	"math"
	"math/rand/v2"
)

// inputsFor gives count values for each parameter. A first parameter of at most
// 16 bits takes every value. After that come the special values in all
// combinations, as far as a quarter of the inputs goes, and the rest is random.
func inputsFor(params []cType, count int, random *rand.Rand) [][]uint64 {
	columns, start, period := make([][]uint64, len(params)), 0, 1
	if params[0].bits <= 16 {
		start = 1 << params[0].bits
	}
	for c, typ := range params {
		column := make([]uint64, count)
		special := specialValues(typ)
		if len(params) > 3 {
			special = special[:12]
		}
		combinations := int(math.Pow(float64(len(special)), float64(len(params))))
		for i := range column {
			low, high := randomValue(typ, random), randomValue(typ, random)
			switch {
			case c == 0 && i < start:
				low, high = uint64(i), uint64(i)*40503&typ.mask()
			case i >= start && i < start+min(combinations, count/4):
				low = special[(i-start)/period%len(special)]
			case c > 0 && params[c-1] == typ && random.IntN(8) == 0:
				// Equal and neighbouring operands.
				column[i] = columns[c-1][i] ^ random.Uint64N(2)
				continue
			}
			if column[i] = low; typ.pair {
				column[i] |= high << typ.bits
			}
		}
		columns[c], period = column, period*len(special)
	}
	return columns
}

func specialValues(typ cType) []uint64 {
	var values []uint64
	f := typ.format
	if f == nil {
		top := uint64(1) << (typ.bits - 1)
		for _, n := range []uint64{0, 1, 2, 3, top, top - 1, 24, 127, 128, 150, 65504, 65519, 65520, 1<<24 + 1} {
			values = append(values, n&typ.mask(), -n&typ.mask())
		}
		return values
	}
	step, top := uint64(1)<<f.mantissaBits, f.largestCode()
	one := uint64(f.bias()) * step
	for _, code := range []uint64{0, top + 1, f.signBit() - 1, one, 1, top, step - 1, step, one - 1, one + 1, one - step, one + step, one + 3*step/2} {
		values = append(values, code, code|f.signBit())
	}
	return values
}

func randomValue(typ cType, random *rand.Rand) uint64 {
	// A run of zeros at the end, give or take one, makes integers and ties.
	short := func(bits uint64, width int) uint64 {
		dropped := random.IntN(width)
		return bits>>dropped<<dropped + random.Uint64N(3) - 1
	}
	bits, kind := random.Uint64()&typ.mask(), random.IntN(8)
	if typ.format == nil {
		if bits >>= random.IntN(typ.bits); kind < 4 {
			bits = short(bits, typ.bits)
		}
		if kind%2 == 0 && typ.signed {
			bits = -bits
		}
		return bits & typ.mask()
	}
	f := typ.format
	within := func(low, high int) uint64 {
		exponent := min(max(f.bias()+low+random.IntN(high-low), 0), 2*f.bias())
		return bits&(f.signBit()|(1<<f.mantissaBits-1)) | uint64(exponent)<<f.mantissaBits
	}
	switch kind {
	case 0, 1:
		bits = within(-4, 7)
	case 2:
		bits = within(-26, 34)
	case 3:
		bits = short(within(-26, 18), f.mantissaBits+1)
	case 4:
		bits = short(bits, f.mantissaBits+1)
	case 5:
		// Near 1 or -1, at any distance.
		bits = bits&f.signBit() | uint64(f.bias()<<f.mantissaBits+int(random.Int32()-1<<30)>>(30-random.IntN(f.mantissaBits+1)))
	}
	return bits & typ.mask()
}
