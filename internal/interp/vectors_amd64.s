#include "textflag.h"

// A lane has 64 bits, and the upper half of a 32-bit value is zero. Most
// operations on pairs of 32-bit numbers keep it so.

#define EIGHT(each) each(0); each(32); each(64); each(96); each(128); each(160); each(192); each(224)
#define SPLAT(from, x, y) MOVQ from, AX; VMOVQ AX, x; VPBROADCASTQ x, y

// LOOP is the body of a vectorLoop. Its work takes Y0 and Y1 to Y0, with 1 in Y13 and the constant in Y14.
#define FOUR(at, work) VMOVDQU at(SI), Y0; VMOVDQU at(DX), Y1; work; VMOVDQU Y0, at(DI)
#define ALL(constant, work) \
	MOVQ r+0(FP), DI; MOVQ a+8(FP), SI; MOVQ b+16(FP), DX; SPLAT($1, X13, Y13); SPLAT($constant, X14, Y14); \
	FOUR(0, work); FOUR(32, work); FOUR(64, work); FOUR(96, work); \
	FOUR(128, work); FOUR(160, work); FOUR(192, work); FOUR(224, work)
#define LOOP(constant, work) ALL(constant, work); MOVB $0, ret+24(FP); VZEROUPPER; RET

// WATCHED is LOOP for work on floats that can make a NaN. Y12 gathers those.
#define WATCH(work) work; VCMPPS $3, Y0, Y0, Y2; VPOR Y2, Y12, Y12
#define WATCHED(constant, work) VPXOR Y12, Y12, Y12; ALL(constant, WATCH(work)); VPTEST Y12, Y12; SETEQ ret+24(FP); VZEROUPPER; RET

#define PLAIN(op) op Y1, Y0, Y0
#define UNARY(op) op Y0, Y0
#define WITH(op, constant) op constant, Y0, Y0
#define SHIFT(op) VPAND Y14, Y1, Y1; op Y1, Y0, Y0
#define ROUND(mode) VROUNDPS $mode, Y0, Y0
#define COMPARE(predicate) VCMPPS $predicate, Y1, Y0, Y0; VPAND Y13, Y0, Y0
// TEST takes VPAND to keep the outcome, or VPANDN to negate it. Y14 has the sign bit for unsigned operands.
#define TEST(op, left, right, keep) VPXOR Y14, Y0, Y0; VPXOR Y14, Y1, Y1; op right, left, Y0; keep Y13, Y0, Y0
#define DIVIDE VDIVPS Y1, Y0, Y0; VPAND Y14, Y0, Y0
#define PROMOTE VPSHUFD $8, Y0, Y0; VPERMQ $8, Y0, Y0; VCVTPS2PD X0, Y0
#define DEMOTE VCVTPD2PSY Y0, X0; VPMOVZXDQ X0, Y0
#define MULTIPLY \
	VPSRLQ $32, Y0, Y2; VPSRLQ $32, Y1, Y3; VPMULUDQ Y1, Y2, Y2; VPMULUDQ Y0, Y3, Y3; \
	VPADDQ Y3, Y2, Y2; VPSLLQ $32, Y2, Y2; VPMULUDQ Y1, Y0, Y0; VPADDQ Y2, Y0, Y0
// The conversion gives the least integer for all that does not fit. Y14 is 2^31 as a float.
#define SATURATE VCMPPS $29, Y14, Y0, Y2; VCMPPS $7, Y0, Y0, Y3; VCVTTPS2DQ Y0, Y0; VPXOR Y2, Y0, Y0; VPAND Y3, Y0, Y0

TEXT ·vectorI32Add(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPADDD))
TEXT ·vectorI32Sub(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPSUBD))
TEXT ·vectorI32Mul(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPMULLD))
TEXT ·vectorI64Add(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPADDQ))
TEXT ·vectorI64Sub(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPSUBQ))
TEXT ·vectorI64Mul(SB), NOSPLIT, $0-25
	LOOP(0, MULTIPLY)
TEXT ·vectorAnd(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPAND))
TEXT ·vectorOr(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPOR))
TEXT ·vectorXor(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VPXOR))
TEXT ·vectorI32Shl(SB), NOSPLIT, $0-25
	LOOP(31, SHIFT(VPSLLVD))
TEXT ·vectorI32ShrU(SB), NOSPLIT, $0-25
	LOOP(31, SHIFT(VPSRLVD))
TEXT ·vectorI32ShrS(SB), NOSPLIT, $0-25
	LOOP(31, SHIFT(VPSRAVD))
TEXT ·vectorI64Shl(SB), NOSPLIT, $0-25
	LOOP(63, SHIFT(VPSLLVQ))
TEXT ·vectorI64ShrU(SB), NOSPLIT, $0-25
	LOOP(63, SHIFT(VPSRLVQ))
TEXT ·vectorI32Eq(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPEQD, Y0, Y1, VPAND))
TEXT ·vectorI32Ne(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPEQD, Y0, Y1, VPANDN))
TEXT ·vectorI32GtS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTD, Y0, Y1, VPAND))
TEXT ·vectorI32LeS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTD, Y0, Y1, VPANDN))
TEXT ·vectorI32LtS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTD, Y1, Y0, VPAND))
TEXT ·vectorI32GeS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTD, Y1, Y0, VPANDN))
TEXT ·vectorI32GtU(SB), NOSPLIT, $0-25
	LOOP(0x80000000, TEST(VPCMPGTD, Y0, Y1, VPAND))
TEXT ·vectorI32LeU(SB), NOSPLIT, $0-25
	LOOP(0x80000000, TEST(VPCMPGTD, Y0, Y1, VPANDN))
TEXT ·vectorI32LtU(SB), NOSPLIT, $0-25
	LOOP(0x80000000, TEST(VPCMPGTD, Y1, Y0, VPAND))
TEXT ·vectorI32GeU(SB), NOSPLIT, $0-25
	LOOP(0x80000000, TEST(VPCMPGTD, Y1, Y0, VPANDN))
TEXT ·vectorI64Eq(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPEQQ, Y0, Y1, VPAND))
TEXT ·vectorI64Ne(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPEQQ, Y0, Y1, VPANDN))
TEXT ·vectorI64GtS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTQ, Y0, Y1, VPAND))
TEXT ·vectorI64LeS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTQ, Y0, Y1, VPANDN))
TEXT ·vectorI64LtS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTQ, Y1, Y0, VPAND))
TEXT ·vectorI64GeS(SB), NOSPLIT, $0-25
	LOOP(0, TEST(VPCMPGTQ, Y1, Y0, VPANDN))
TEXT ·vectorI64GtU(SB), NOSPLIT, $0-25
	LOOP(0x8000000000000000, TEST(VPCMPGTQ, Y0, Y1, VPAND))
TEXT ·vectorI64LeU(SB), NOSPLIT, $0-25
	LOOP(0x8000000000000000, TEST(VPCMPGTQ, Y0, Y1, VPANDN))
TEXT ·vectorI64LtU(SB), NOSPLIT, $0-25
	LOOP(0x8000000000000000, TEST(VPCMPGTQ, Y1, Y0, VPAND))
TEXT ·vectorI64GeU(SB), NOSPLIT, $0-25
	LOOP(0x8000000000000000, TEST(VPCMPGTQ, Y1, Y0, VPANDN))
TEXT ·vectorF32Eq(SB), NOSPLIT, $0-25
	LOOP(0, COMPARE(0))
TEXT ·vectorF32Ne(SB), NOSPLIT, $0-25
	LOOP(0, COMPARE(4))
TEXT ·vectorF32Lt(SB), NOSPLIT, $0-25
	LOOP(0, COMPARE(17))
TEXT ·vectorF32Le(SB), NOSPLIT, $0-25
	LOOP(0, COMPARE(18))
TEXT ·vectorF32Gt(SB), NOSPLIT, $0-25
	LOOP(0, COMPARE(30))
TEXT ·vectorF32Ge(SB), NOSPLIT, $0-25
	LOOP(0, COMPARE(29))
TEXT ·vectorF32Add(SB), NOSPLIT, $0-25
	WATCHED(0, PLAIN(VADDPS))
TEXT ·vectorF32Sub(SB), NOSPLIT, $0-25
	WATCHED(0, PLAIN(VSUBPS))
TEXT ·vectorF32Mul(SB), NOSPLIT, $0-25
	WATCHED(0, PLAIN(VMULPS))
TEXT ·vectorF32Div(SB), NOSPLIT, $0-25
	WATCHED(0xffffffff, DIVIDE)
TEXT ·vectorF64Add(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VADDPD))
TEXT ·vectorF64Sub(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VSUBPD))
TEXT ·vectorF64Mul(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VMULPD))
TEXT ·vectorF64Div(SB), NOSPLIT, $0-25
	LOOP(0, PLAIN(VDIVPD))
TEXT ·vectorF32Sqrt(SB), NOSPLIT, $0-25
	WATCHED(0, UNARY(VSQRTPS))
TEXT ·vectorF32Abs(SB), NOSPLIT, $0-25
	LOOP(0x7fffffff, WITH(VPAND, Y14))
TEXT ·vectorF32Neg(SB), NOSPLIT, $0-25
	LOOP(0x80000000, WITH(VPXOR, Y14))
TEXT ·vectorF32Nearest(SB), NOSPLIT, $0-25
	LOOP(0, ROUND(8))
TEXT ·vectorF32Floor(SB), NOSPLIT, $0-25
	LOOP(0, ROUND(9))
TEXT ·vectorF32Ceil(SB), NOSPLIT, $0-25
	LOOP(0, ROUND(10))
TEXT ·vectorF32Trunc(SB), NOSPLIT, $0-25
	LOOP(0, ROUND(11))
TEXT ·vectorI32WrapI64(SB), NOSPLIT, $0-25
	LOOP(0xffffffff, WITH(VPAND, Y14))
TEXT ·vectorI64ExtendI32S(SB), NOSPLIT, $0-25
	LOOP(0, WITH(VPMULDQ, Y13))
TEXT ·vectorF32ConvertI32S(SB), NOSPLIT, $0-25
	LOOP(0, UNARY(VCVTDQ2PS))
TEXT ·vectorI32TruncSatF32S(SB), NOSPLIT, $0-25
	LOOP(0x4f0000004f000000, SATURATE)
TEXT ·vectorF64PromoteF32(SB), NOSPLIT, $0-25
	LOOP(0, PROMOTE)
TEXT ·vectorF32DemoteF64(SB), NOSPLIT, $0-25
	LOOP(0, DEMOTE)
TEXT ·vectorSame(SB), NOSPLIT, $0-25
	LOOP(0, UNARY(VMOVDQA))

DATA numbers<>+0(SB)/8, $0
DATA numbers<>+8(SB)/8, $1
DATA numbers<>+16(SB)/8, $2
DATA numbers<>+24(SB)/8, $3
GLOBL numbers<>(SB), RODATA|NOPTR, $32

#define FILL(at) VMOVDQU Y0, at(DI)
TEXT ·vectorFill(SB), NOSPLIT, $0-16
	MOVQ to+0(FP), DI
	SPLAT(bits+8(FP), X0, Y0)
	EIGHT(FILL)
	VZEROUPPER
	RET

// Y0 has the lanes' numbers.
#define SPREAD(at) \
	VPSRLVQ Y11, Y0, Y1; VPMULDQ Y10, Y1, Y1; VPMULDQ Y9, Y0, Y2; VPADDQ Y8, Y1, Y1; VPADDQ Y2, Y1, Y1; \
	VPAND Y12, Y1, Y1; VMOVDQU Y1, at(DI); VPADDQ Y13, Y0, Y0
TEXT ·vectorSpread(SB), NOSPLIT, $0-48
	MOVQ    to+0(FP), DI
	SPLAT(base+8(FP), X8, Y8)
	SPLAT(step+16(FP), X9, Y9)
	SPLAT(jump+24(FP), X10, Y10)
	SPLAT(rowShift+32(FP), X11, Y11)
	SPLAT(width+40(FP), X12, Y12)
	SPLAT($4, X13, Y13)
	VMOVDQU numbers<>(SB), Y0
	EIGHT(SPREAD)
	VZEROUPPER
	RET

#define ZEROS(at) VPCMPEQQ at(SI), Y0, Y1; VMOVMSKPD Y1, AX; SHLL $(at/8), AX; ORL AX, BX
TEXT ·vectorNonzero(SB), NOSPLIT, $0-12
	MOVQ  lanes+0(FP), SI
	VPXOR Y0, Y0, Y0
	XORL  BX, BX
	EIGHT(ZEROS)
	NOTL  BX
	MOVL  BX, ret+8(FP)
	VZEROUPPER
	RET

// Y3 flips the signs, to compare without them.
#define ABOVE(at) VPAND at(SI), Y0, Y1; VPXOR Y3, Y1, Y1; VPCMPGTQ Y2, Y1, Y1; VMOVMSKPD Y1, AX; SHLL $(at/8), AX; ORL AX, BX
TEXT ·vectorAbove(SB), NOSPLIT, $0-28
	MOVQ         lanes+0(FP), SI
	VPBROADCASTQ bits+8(FP), Y0
	VPBROADCASTQ limit+16(FP), Y2
	SPLAT($0x8000000000000000, X3, Y3)
	VPXOR        Y3, Y2, Y2
	XORL         BX, BX
	EIGHT(ABOVE)
	MOVL         BX, ret+24(FP)
	VZEROUPPER
	RET

// Each lane of Y0 has the mask from its own bit on.
#define BLEND(at) VPSLLQ $(63-at/8), Y0, Y1; VMOVDQU at(DX), Y2; VBLENDVPD Y1, at(SI), Y2, Y2; VMOVDQU Y2, at(DI)
TEXT ·vectorBlend(SB), NOSPLIT, $0-28
	MOVQ    to+0(FP), DI
	MOVQ    inside+8(FP), SI
	MOVQ    outside+16(FP), DX
	MOVL    mask+24(FP), BX
	SPLAT(BX, X0, Y0)
	VPSRLVQ numbers<>(SB), Y0, Y0
	EIGHT(BLEND)
	VZEROUPPER
	RET

#define LOAD(at) VPMOVZXDQ (at/2)(SI), Y0; VMOVDQU Y0, at(DI)
TEXT ·vectorLoad(SB), NOSPLIT, $0-16
	MOVQ to+0(FP), DI
	MOVQ from+8(FP), SI
	EIGHT(LOAD)
	VZEROUPPER
	RET

// X2 gathers the bits that change.
#define STORE(at) VPSHUFD $8, at(SI), Y0; VPERMQ $8, Y0, Y0; VPXOR (at/2)(DI), X0, X1; VPOR X1, X2, X2; VMOVDQU X0, (at/2)(DI)
TEXT ·vectorStore(SB), NOSPLIT, $0-17
	MOVQ   to+0(FP), DI
	MOVQ   from+8(FP), SI
	VPXOR  X2, X2, X2
	EIGHT(STORE)
	VPTEST X2, X2
	SETNE  ret+16(FP)
	VZEROUPPER
	RET

// Y0 and Y1 are the least and the greatest with their signs flipped, and Y2 has any bit. Y3 is a value.
#define LESS(from, to) VPCMPGTQ from, to, Y4; VBLENDVPD Y4, from, to, to
#define MORE(from, to) VPCMPGTQ to, from, Y4; VBLENDVPD Y4, from, to, to
#define BOUND(at) VPOR at(SI), Y2, Y2; VPXOR at(SI), Y5, Y3; LESS(Y3, Y0); MORE(Y3, Y1)
#define FOLD(turn) turn(Y0); LESS(Y3, Y0); turn(Y1); MORE(Y3, Y1); turn(Y2); VPOR Y3, Y2, Y2
#define HALVES(y) VPERMQ $0x4e, y, Y3
#define PAIRS(y) VPERMQ $0xb1, y, Y3
TEXT ·vectorBounds(SB), NOSPLIT, $0-32
	MOVQ    lanes+0(FP), SI
	SPLAT($0x8000000000000000, X5, Y5)
	VMOVDQU (SI), Y2
	VPXOR   Y2, Y5, Y0
	VMOVDQA Y0, Y1
	EIGHT(BOUND)
	FOLD(HALVES)
	FOLD(PAIRS)
	VPXOR   Y5, Y0, Y0
	VPXOR   Y5, Y1, Y1
	VMOVQ   X0, least+8(FP)
	VMOVQ   X1, greatest+16(FP)
	VMOVQ   X2, anyBits+24(FP)
	VZEROUPPER
	RET
