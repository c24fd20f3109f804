package check

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/simtbox/simtbox/internal/interp"
)

func TestOverflowAgreesWithExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	exactly := map[byte]func(z, x, y *big.Int) *big.Int{'+': (*big.Int).Add, '-': (*big.Int).Sub, '*': (*big.Int).Mul}
	for range 20_000 {
		width := 32 << random.IntN(2)
		nearPower := func() int64 {
			return interp.Signed(uint64((1-2*random.Int64N(2))<<random.IntN(width)+random.Int64N(5)-2), width)
		}
		x, y := nearPower(), nearPower()
		for operator, apply := range exactly {
			exact := apply(new(big.Int), big.NewInt(x), big.NewInt(y))
			fits := exact.IsInt64() && exact.Int64() == interp.Signed(uint64(exact.Int64()), width)
			if overflows(operator, x, y, width) == fits {
				t.Fatalf("%d %c %d is %v, and fits %d bits: %t", x, operator, y, exact, width, fits)
			}
		}
	}
}
