package dtypes

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/bfloat16"
	"github.com/simtbox/simtbox/internal/data/textfile"
)

// AppendNumber adds one element to data. Floats are rounded to nearest; a
// number that the type cannot hold is an error.
func (t DType) AppendNumber(data []byte, text string) ([]byte, error) {
	parse := t.ParseInteger
	if t.IsFloat() {
		parse = t.parseFloat
	}
	bits, err := parse(text)
	if err != nil {
		return nil, err
	}
	for i := range t.Size() {
		data = append(data, byte(bits>>(8*i)))
	}
	return data, nil
}

// ParseInteger gives the bits of a whole number, unless the type cannot hold it.
func (t DType) ParseInteger(text string) (uint64, error) {
	value, err := exactInteger(text)
	if err != nil {
		return 0, err
	}
	lowest, highest := t.integerRange()
	switch {
	case value.IsUint64() && value.Uint64() <= highest:
		return value.Uint64(), nil
	case value.IsInt64() && value.Sign() < 0 && value.Int64() >= lowest:
		return uint64(value.Int64()), nil
	}
	return 0, fmt.Errorf("%s does not fit %s, which holds %d to %d", textfile.Quote(text), t, lowest, highest)
}

func (t DType) integerRange() (lowest int64, highest uint64) {
	info := t.info()
	spare := 64 - 8*info.size
	switch info.kind {
	case hostabi.KindBool:
		return 0, 1
	case hostabi.KindSigned:
		return math.MinInt64 >> spare, math.MaxInt64 >> spare
	default:
		return 0, math.MaxUint64 >> spare
	}
}

// exactInteger reads 42, 0x2a, 42.0, 4.2e1 and true without passing through a float.
func exactInteger(text string) (*big.Int, error) {
	if value, err := strconv.ParseInt(text, 10, 64); err == nil {
		return big.NewInt(value), nil
	}
	switch strings.ToLower(text) {
	case "true":
		return big.NewInt(1), nil
	case "false":
		return big.NewInt(0), nil
	}
	if !IsNumber(text) {
		return nil, fmt.Errorf("%s is not a number", textfile.Quote(text))
	}
	value, ok := exactValue(text)
	if !ok || !value.IsInt() {
		return nil, fmt.Errorf("%s is not a whole number of at most 64 bits", textfile.Quote(text))
	}
	return value.Num(), nil
}

// exactValue refuses the lengths and exponents for which exact arithmetic is slow.
func exactValue(text string) (*big.Rat, bool) {
	const longest, largestExponent = 100, 400
	lower, marker := strings.ToLower(text), "e"
	if strings.Contains(lower, "x") {
		marker = "p"
	}
	if _, digits, found := strings.Cut(lower, marker); found {
		if exponent, err := strconv.Atoi(digits); err != nil || exponent > largestExponent || exponent < -largestExponent {
			return nil, false
		}
	}
	if len(text) > longest {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// readFloat adds to strconv's forms the signed NaN that C prints and plain hexadecimal.
func readFloat(text string, bitSize int) (float64, error) {
	value, err := strconv.ParseFloat(text, bitSize)
	switch {
	case strings.Contains(text, "_"):
		return 0, strconv.ErrSyntax
	case !errors.Is(err, strconv.ErrSyntax):
		return value, err
	case strings.EqualFold(text, "-nan"):
		return math.NaN(), nil
	}
	return strconv.ParseFloat(text+"p0", bitSize)
}

// IsNumber reports whether text is a number of some type.
func IsNumber(text string) bool {
	_, err := readFloat(text, 64)
	return !errors.Is(err, strconv.ErrSyntax) || strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func (t DType) parseFloat(text string) (uint64, error) {
	bitSize := 64
	if t == Float32 {
		bitSize = 32
	}
	value, err := readFloat(text, bitSize)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%s is not a number", textfile.Quote(text))
	}
	bits := t.FloatBits(value)
	if err != nil || math.IsInf(t.FloatValue(bits), 0) && !math.IsInf(value, 0) {
		return 0, fmt.Errorf("%s is too large for %s", textfile.Quote(text), t)
	}
	return bits, nil
}

// FloatBits rounds to the nearest value of a float type.
func (t DType) FloatBits(value float64) uint64 {
	switch t {
	case Float16:
		return uint64(float16.Fromfloat32(roundToOdd(value)).Bits())
	case Bfloat16:
		return uint64(bfloat16.FromFloat32(roundToOdd(value)))
	case Float32:
		return uint64(math.Float32bits(float32(value)))
	default:
		return math.Float64bits(value)
	}
}

// roundToOdd narrows so that rounding again gives what rounding once would.
func roundToOdd(value float64) float32 {
	narrow := float32(value)
	if float64(narrow) == value || math.IsNaN(value) {
		return narrow
	}
	bits := math.Float32bits(narrow)
	if math.Abs(float64(narrow)) > math.Abs(value) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}

// FloatValue is the reverse of FloatBits.
func (t DType) FloatValue(bits uint64) float64 {
	switch t {
	case Float16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case Bfloat16:
		return float64(bfloat16.ToFloat32(uint16(bits)))
	case Float32:
		return float64(math.Float32frombits(uint32(bits)))
	default:
		return math.Float64frombits(bits)
	}
}

// BitsAt reads element i of data.
func (t DType) BitsAt(data []byte, i int) uint64 {
	size := t.Size()
	return Bits(data[i*size : (i+1)*size])
}

// Bits reads up to 8 little-endian bytes.
func Bits(data []byte) (bits uint64) {
	for i, b := range data[:min(len(data), 8)] {
		bits |= uint64(b) << (8 * i)
	}
	return bits
}

// Format writes an element so that it reads back the same.
func (t DType) Format(bits uint64) string {
	switch info := t.info(); {
	case t == Float64:
		return formatFloat(t.FloatValue(bits), 64)
	case t.IsFloat():
		return formatFloat(t.FloatValue(bits), 32)
	case info.kind == hostabi.KindSigned:
		spare := 64 - 8*info.size
		return strconv.FormatInt(int64(bits<<spare)>>spare, 10)
	default:
		return strconv.FormatUint(bits, 10)
	}
}

func formatFloat(value float64, bitSize int) string {
	switch size := math.Abs(value); {
	case math.IsInf(value, 1):
		return "Infinity"
	case math.IsInf(value, -1):
		return "-Infinity"
	case value == 0 && math.Signbit(value):
		return "-0.0" // many readers take -0 for the integer
	case size >= 1e-4 && size < 1e7:
		return strconv.FormatFloat(value, 'f', -1, bitSize)
	}
	return strconv.FormatFloat(value, 'g', -1, bitSize)
}

// Convert gives the same numbers in another type.
func Convert(data []byte, from, to DType) ([]byte, error) {
	count := len(data) / from.Size()
	converted := make([]byte, 0, count*to.Size())
	for i := range count {
		bits := from.BitsAt(data, i)
		text := from.Format(bits)
		if from.IsFloat() {
			// The shortest decimal form would round twice.
			text = strconv.FormatFloat(from.FloatValue(bits), 'x', -1, 64)
		}
		var err error
		if converted, err = to.AppendNumber(converted, text); err != nil {
			return nil, fmt.Errorf("element %d is %s, which %s cannot hold", i, from.Format(bits), to)
		}
	}
	return converted, nil
}
