package allclose

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/data/dtypes"
)

// column is numbers of one type, a stride apart.
type column struct {
	data   []byte
	stride int
	dtype  dtypes.DType
}

func (c column) span(start, count int) []byte {
	return c.data[start*c.stride : (start+count-1)*c.stride+c.dtype.Size()]
}

func (c column) bits(i int) uint64 { return dtypes.Bits(c.span(i, 1)) }

// isWideInteger tells that load may round.
func (c column) isWideInteger() bool { return c.dtype == dtypes.Int64 || c.dtype == dtypes.Uint64 }

func (c column) load(start int, into []float64) {
	data, size, isFloat, signed := c.data[start*c.stride:], c.dtype.Size(), c.dtype.IsFloat(), c.dtype.Kind() == hostabi.KindSigned
	switch c.dtype {
	case dtypes.Float32:
		for i := range into {
			into[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[i*c.stride:])))
		}
	case dtypes.Float64:
		for i := range into {
			into[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[i*c.stride:]))
		}
	default:
		for i := range into {
			switch bits, spare := dtypes.Bits(data[i*c.stride:][:size]), 64-8*size; {
			case isFloat:
				into[i] = c.dtype.FloatValue(bits)
			case signed:
				into[i] = float64(int64(bits<<spare) >> spare)
			default:
				into[i] = float64(bits)
			}
		}
	}
}

// exact takes a finite number.
func (c column) exact(i int) *big.Float {
	switch c.dtype {
	case dtypes.Int64:
		return new(big.Float).SetInt64(int64(c.bits(i)))
	case dtypes.Uint64:
		return new(big.Float).SetUint64(c.bits(i))
	}
	var value [1]float64
	c.load(i, value[:])
	return big.NewFloat(value[0])
}

func exactDistance(a, b column, i int) float64 {
	distance, _ := new(big.Float).Sub(a.exact(i), b.exact(i)).Float64()
	return math.Abs(distance)
}
