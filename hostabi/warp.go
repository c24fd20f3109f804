package hostabi

// ShuffleSource gives the lane that a shuffle import reads for the given lane.
// A width that is not a power of two up to WarpSize is a misuse, for which this
// still gives a lane of the warp.
func ShuffleSource(kind Import, lane, operand, width uint32) uint32 {
	within := (width - 1) & (WarpSize - 1)
	first := lane &^ within
	switch kind {
	case ShuffleUp:
		if operand <= lane&within {
			return lane - operand
		}
	case ShuffleDown:
		if operand <= within-lane&within {
			return lane + operand
		}
	case ShuffleXor:
		if lane^operand <= lane|within {
			return lane ^ operand
		}
	default:
		return first | operand&within
	}
	return lane
}

// ReduceLanes is the reduce import: a pairwise tree over the lanes' places, in
// which an inactive lane leaves its partner's value as it is.
func ReduceLanes(op CombineOp, values [WarpSize]uint32, active uint32) uint32 {
	for step := 1; step < WarpSize; step *= 2 {
		for low := 0; low < WarpSize; low += 2 * step {
			switch high := low + step; {
			case active>>high&1 == 0:
			case active>>low&1 == 0:
				values[low] = values[high]
				active |= 1 << low
			default:
				values[low] = op.Apply(values[low], values[high])
			}
		}
	}
	return values[0]
}
