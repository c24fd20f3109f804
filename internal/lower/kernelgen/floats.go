package kernelgen

import "fmt"

// fusedProduct often has a product that lies halfway between two floats, so that rounding twice goes wrong.
func (g *generator) fusedProduct(w wish) string {
	operand := func() string { return g.expression(w.lower(f32)) }
	if g.chance(50) {
		return fmt.Sprintf("fmaf(%s, %s, %s)", operand(), operand(), operand())
	}
	// Both factors are odd, and their product has 25 bits.
	factor := pick(g, 3, 11, 321, 4097)
	return fmt.Sprintf("fmaf((float)((%d + (%s & 255)) | 1), %d.0f, %s * %s)",
		1<<24/factor+1, g.expression(w.lower(u32)), factor, operand(), pick(g, "1e-20f", "1e-10f", "1.0f"))
}

func (g *generator) narrowArithmetic(w wish) string {
	narrow := pick(g, "half", "half", "bfloat16_t")
	operand := func() string { return fmt.Sprintf("%s(%s)", narrow, g.expression(w.lower(f32))) }
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("(float)__builtin_bit_cast(%s, (uint16_t)%s)", narrow, g.expression(w.lower(u32)))
	case 1:
		return fmt.Sprintf("(float)__builtin_bit_cast(uint16_t, %s)", operand())
	case 2:
		return fmt.Sprintf("(float)__hfma(%s, %s, %s)", operand(), operand(), operand())
	}
	return fmt.Sprintf("(float)(%s %s %s)", operand(), pick(g, "+", "-", "*", "/"), operand())
}
