// Package bfloat16 converts between float32 and its upper half.
package bfloat16

import "math"

// FromFloat32 rounds to nearest even. A NaN keeps its sign, and stays a NaN.
func FromFloat32(value float32) uint16 {
	const quiet = 0x40
	bits := math.Float32bits(value)
	if math.IsNaN(float64(value)) {
		return uint16(bits>>16) | quiet
	}
	return uint16((bits + 0x7fff + bits>>16&1) >> 16)
}

// ToFloat32 is exact.
func ToFloat32(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }
