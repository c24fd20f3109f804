package library_test

import (
	"math"
	"math/big"
	"strings"
)

// The references of float functions are Go's double-precision ones, or are
// derived from those by other methods than the library's.

func floatSubjects(s subject, accuracy string) []subject {
	if want, ok := exactReferences[s.name]; ok {
		s.want = want
		return []subject{s}
	}
	subjects := indirectSubjects[s.name]
	if subjects == nil {
		s.want = approximateReferences[s.name]
		subjects = []subject{s}
	}
	for i := range subjects {
		if s.name == "modff" || s.name == "frexpf" || s.name == "remquof" {
			break
		}
		if subjects[i].ulps = 2; strings.HasPrefix(accuracy, "1 ulp") {
			subjects[i].ulps = 1
		}
	}
	return subjects
}

func divide(x, y float64) float64 { return x / y }

func reciprocal(of reference) reference {
	return func(args []value) value { return value{x: 1 / of(args).x} }
}

var exactReferences = map[string]reference{
	"truncf": unary(math.Trunc), "floorf": unary(math.Floor), "ceilf": unary(math.Ceil), "roundf": unary(math.Round),
	"rintf": unary(math.RoundToEven), "nearbyintf": unary(math.RoundToEven),
	"lroundf": toInteger(typeNamed("long"), math.Round), "llroundf": toInteger(typeNamed("long"), math.Round),
	"lrintf": toInteger(typeNamed("long"), math.RoundToEven), "llrintf": toInteger(typeNamed("long"), math.RoundToEven),
	"fabsf": unary(math.Abs), "sqrtf": unary(math.Sqrt), "logbf": unary(math.Logb),
	"fdividef": binary(divide), "__fdividef": binary(divide), "fmaf": perElement(fma),
	"fmodf": binary(math.Mod), "remainderf": binary(math.Remainder),
	"fmaxf": binary(ignoringNaN(math.Max)), "fminf": binary(ignoringNaN(math.Min)),
	"ldexpf": binary(ldexp), "scalbnf": binary(ldexp), "scalblnf": binary(ldexp),
	"isnan":       func(a []value) value { return truth(math.IsNaN(a[0].x)) },
	"isinf":       func(a []value) value { return truth(math.IsInf(a[0].x, 0)) },
	"isfinite":    func(a []value) value { return truth(!math.IsNaN(a[0].x - a[0].x)) },
	"signbit":     func(a []value) value { return value{bits: a[0].bits >> 31} },
	"__saturatef": unary(func(x float64) float64 { return min(ignoringNaN(math.Max)(x, 0), 1) }),
	"fdimf": binary(func(x, y float64) float64 {
		if x == y {
			return 0
		}
		return math.Dim(x, y)
	}),
	"copysignf": binary(func(x, y float64) float64 {
		if y >= 0 {
			return math.Abs(x)
		}
		return -math.Abs(x)
	}),
	"nextafterf": binary(func(x, y float64) float64 {
		switch {
		case math.IsInf(x, 0) && !math.IsNaN(y):
			return math.Copysign(math.MaxFloat32, x)
		case x == y:
			return y
		}
		return float64(math.Nextafter32(float32(x), float32(y)))
	}),
	"ilogbf": func(a []value) value {
		if math.IsNaN(a[0].x) {
			return value{bits: 1 << 31}
		}
		return value{bits: uint64(math.Ilogb(a[0].x))}
	},
}

var approximateReferences = map[string]reference{
	"expf": unary(math.Exp), "exp2f": unary(math.Exp2), "expm1f": unary(math.Expm1), "powf": binary(math.Pow),
	"exp10f": unary(func(x float64) float64 { return math.Pow(10, x) }),
	"logf":   unary(math.Log), "log10f": unary(math.Log10), "log1pf": unary(math.Log1p),
	"log2f": unary(func(x float64) float64 { return math.Log(x) / math.Ln2 }),
	"sinf":  unary(math.Sin), "cosf": unary(math.Cos), "tanf": unary(math.Tan),
	"sinpif": unary(sinPi), "cospif": unary(cosPi), "tanpif": unary(func(x float64) float64 { return sinPi(x) / cosPi(x) }),
	"asinf": unary(math.Asin), "acosf": unary(math.Acos), "atanf": unary(math.Atan), "atan2f": binary(math.Atan2),
	"sinhf": unary(math.Sinh), "coshf": unary(math.Cosh), "tanhf": unary(math.Tanh),
	"asinhf": unary(math.Asinh), "acoshf": unary(math.Acosh), "atanhf": unary(math.Atanh),
	"rsqrtf": unary(func(x float64) float64 { return 1 / math.Sqrt(x) }),
	"cbrtf":  unary(math.Cbrt), "rcbrtf": reciprocal(unary(math.Cbrt)),
	"hypotf": norm, "norm3df": norm, "norm4df": norm,
	"rhypotf": reciprocal(norm), "rnorm3df": reciprocal(norm), "rnorm4df": reciprocal(norm),
	"erff": unary(math.Erf), "erfcf": unary(math.Erfc), "erfcxf": unary(erfcx),
	"erfinvf": unary(math.Erfinv), "erfcinvf": unary(erfcinv),
	"normcdff":    unary(func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }),
	"normcdfinvf": unary(func(x float64) float64 { return 0 - math.Sqrt2*erfcinv(2*x) }),
	"tgammaf":     unary(math.Gamma), "lgammaf": unary(lgamma),
	"cyl_bessel_i0f": unary(func(x float64) float64 { return besselI(0, x) }),
	"cyl_bessel_i1f": unary(func(x float64) float64 { return besselI(1, x) }),
	"j0f":            unary(math.J0), "y0f": unary(math.Y0), "y1f": unary(math.Y1),
	"j1f": unary(func(x float64) float64 { return besselJ(1, x) }),
}

// indirectSubjects wrap the functions that take a pointer or a bounded order.
var indirectSubjects = map[string][]subject{
	"modff": {defined("float2 modff(float x)", "float2 r; r.x = modff(x, &r.y); return r;", func(a []value) value {
		whole, fraction := math.Modf(a[0].x)
		if math.IsInf(whole, 0) {
			fraction = math.Copysign(0, whole)
		}
		return value{x: fraction, y: whole}
	})},
	"frexpf": {defined("float2 frexpf(float x)", "int e; return {frexpf(x, &e), float(e)};", func(a []value) value {
		fraction, exponent := math.Frexp(a[0].x)
		return value{x: fraction, y: float64(exponent)}
	})},
	"remquof": {defined("float2 remquof(float x, float y)", "int q; return {remquof(x, y, &q), float(q)};", remquo)},
	"sincosf": {defined("float2 sincosf(float x)", "float2 r; sincosf(x, &r.x, &r.y); return r;", func(a []value) value {
		return value{x: math.Sin(a[0].x), y: math.Cos(a[0].x)}
	})},
	"sincospif": {defined("float2 sincospif(float x)", "float2 r; sincospif(x, &r.x, &r.y); return r;", func(a []value) value {
		return value{x: sinPi(a[0].x), y: cosPi(a[0].x)}
	})},
	"normf":  {defined("float normf(float a, float b, float c, int n)", "float v[] = {a, b, c}; return normf(n % 4, v);", normOfFirst)},
	"rnormf": {defined("float rnormf(float a, float b, float c, int n)", "float v[] = {a, b, c}; return rnormf(n % 4, v);", reciprocal(normOfFirst))},
	"jnf":    {defined("float jnf(float x, unsigned n)", "return jnf(int(n % 130) - 1, x);", withOrder(besselJ))},
	"ynf":    {defined("float ynf(float x, unsigned n)", "return ynf(int(n % 130) - 1, x);", withOrder(math.Yn))},
}

func ignoringNaN(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	}
}

func ldexp(x, n float64) float64 { return math.Ldexp(x, int(min(max(n, -500), 500))) }

// fma is rounded to odd, so that it can be rounded again.
func fma(x []float64) float64 {
	nearest := x[0]*x[1] + x[2]
	if math.IsNaN(nearest-nearest) || math.Float64bits(nearest)&1 == 1 {
		return nearest
	}
	sum := new(big.Float).SetPrec(53).Add(big.NewFloat(x[0]*x[1]), big.NewFloat(x[2]))
	if sum.Acc() == big.Exact {
		return nearest
	}
	return math.Nextafter(nearest, math.Inf(-int(sum.Acc())))
}

func remquo(a []value) value {
	x, y := a[0].x, a[1].x
	remainder := math.Remainder(x, y)
	if math.IsNaN(remainder) || math.IsInf(y, 0) {
		return value{x: remainder}
	}
	quotient := new(big.Float).SetPrec(400).Sub(big.NewFloat(x), big.NewFloat(remainder))
	whole, _ := quotient.Quo(quotient, big.NewFloat(y)).Int(nil)
	return value{x: remainder, y: float64(whole.Rem(whole, big.NewInt(8)).Int64())}
}

func norm(args []value) (length value) {
	for _, side := range args {
		length.x = math.Hypot(length.x, side.x)
	}
	return length
}

func normOfFirst(a []value) value { return norm(a[:max(int64(a[3].bits)%4, 1)]) }

func sinPi(x float64) float64 {
	switch {
	case math.IsInf(float64(float32(x)*math.Pi), 0):
		return math.NaN()
	case x == math.Trunc(x):
		return math.Copysign(0, x)
	}
	return math.Sin(math.Pi * math.Remainder(x, 2))
}

func cosPi(x float64) float64 {
	if math.IsNaN(sinPi(x)) {
		return math.NaN()
	}
	return math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(x, 2))))
}

func erfcx(x float64) float64 {
	if x < 25 {
		return math.Exp(x*x) * math.Erfc(x)
	}
	t := 1 / (2 * x * x)
	return (1 - t*(1-3*t*(1-5*t*(1-7*t)))) / (x * math.SqrtPi)
}

// Go's own loses small arguments, so these take Newton's steps on the logarithm.
func erfcinv(y float64) float64 {
	if y == 0 || y > 1e-3 {
		return math.Erfcinv(y)
	}
	x := math.Sqrt(-math.Log(y))
	for range 6 {
		x += math.Log(math.Erfc(x)/y) * erfcx(x) * math.SqrtPi / 2
	}
	return x
}

func lgamma(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Inf(1)
	}
	logarithm, _ := math.Lgamma(x)
	return logarithm
}

// besselI integrates over a quarter of the period, where the midpoint rule converges at once.
func besselI(order int, x float64) float64 {
	const steps = 24
	var sum float64
	for i := range steps {
		c := math.Cos((float64(i) + 0.5) * math.Pi / 2 / steps)
		if order == 0 {
			sum += math.Cosh(x * c)
		} else {
			sum += math.Sinh(x*c) * c
		}
	}
	if order == 1 {
		sum = math.Copysign(sum, x)
	}
	return sum / steps
}

// besselJ gives odd orders the sign of x at zero and infinity too.
func besselJ(n int, x float64) float64 {
	if n%2 == 1 && math.Signbit(x) {
		return -math.Jn(n, -x)
	}
	return math.Jn(n, math.Abs(x))
}

func withOrder(f func(int, float64) float64) reference {
	return func(a []value) value {
		if n := int(a[1].bits%130) - 1; n >= 0 {
			return value{x: f(n, a[0].x)}
		}
		return value{x: math.NaN()}
	}
}
