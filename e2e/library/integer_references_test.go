package library_test

import (
	"math/big"
	"math/bits"
)

// inBig computes without overflow. The result's type then takes the low bits.
func inBig(f func(z, x, y *big.Int) *big.Int) reference {
	lowBits := new(big.Int).SetUint64(1<<64 - 1)
	return func(a []value) value {
		z := f(new(big.Int), a[0].integer(), a[min(1, len(a)-1)].integer())
		return value{bits: z.And(z, lowBits).Uint64()}
	}
}

func productFrom(bit uint) reference {
	return inBig(func(z, x, y *big.Int) *big.Int { return z.Rsh(z.Mul(x, y), bit) })
}

func average(carry int64) reference {
	return inBig(func(z, x, y *big.Int) *big.Int { return z.Rsh(z.Add(z.Add(x, y), big.NewInt(carry)), 1) })
}

func extreme(order int) reference {
	return func(a []value) value {
		if a[0].integer().Cmp(a[1].integer()) == order {
			return a[0]
		}
		return a[1]
	}
}

// ofBits is for a function of the bits at the operand's width.
func ofBits(f func(x uint64, width int) int) reference {
	return func(a []value) value { return value{bits: uint64(f(a[0].bits&a[0].typ.mask(), a[0].typ.bits))} }
}

func product24(a []value) value {
	low := cType{bits: 24, signed: a[0].typ.signed}
	return value{bits: low.decode(a[0].bits).bits * low.decode(a[1].bits).bits}
}

func sumOfDifference(a []value) value {
	difference := int64(a[0].bits - a[1].bits)
	return value{bits: uint64(max(difference, -difference)) + a[2].bits}
}

var absolute = inBig(func(z, x, _ *big.Int) *big.Int { return z.Abs(x) })

var integerReferences = map[string]reference{
	"__mulhi": productFrom(32), "__umulhi": productFrom(32), "__mul64hi": productFrom(64), "__umul64hi": productFrom(64),
	"__mul_i32toi64": productFrom(0), "__mul24": product24, "__umul24": product24,
	"__hadd": average(0), "__uhadd": average(0), "__rhadd": average(1), "__urhadd": average(1),
	"__sad": sumOfDifference, "__usad": sumOfDifference, "labs": absolute, "llabs": absolute,
	"max": extreme(1), "umax": extreme(1), "llmax": extreme(1), "ullmax": extreme(1),
	"min": extreme(-1), "umin": extreme(-1), "llmin": extreme(-1), "ullmin": extreme(-1),
	"__brev": ofBits(func(x uint64, width int) int { return int(bits.Reverse64(x) >> (64 - width)) }),
	"__clz":  ofBits(func(x uint64, width int) int { return width - bits.Len64(x) }),
	"__ffs":  ofBits(func(x uint64, _ int) int { return bits.Len64(x & -x) }),
	"__popc": ofBits(func(x uint64, _ int) int { return bits.OnesCount64(x) }),
	"__byte_perm": func(a []value) (result value) {
		for i := range 4 {
			result.bits |= (a[1].bits<<32 | a[0].bits) >> (a[2].bits >> (4 * i) & 7 * 8) & 0xff << (8 * i)
		}
		return result
	},
}
