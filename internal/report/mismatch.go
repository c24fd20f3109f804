package report

// Difference is how a buffer differs from what was expected of it. Its numbers
// are text, which keeps NaN, the infinities and 64-bit integers.
type Difference struct {
	Buffer string `json:"buffer"`
	Shape  []int  `json:"shape"`
	// Differing of its Elements are wrong, and NaNs of those are NaN. Each member of a struct counts.
	Elements  int `json:"elements"`
	Differing int `json:"differing"`
	NaNs      int `json:"nans,omitempty"`
	// LargestError is the distance of Largest from what it should be. It is NaN only if no wrong element has another.
	LargestError string       `json:"largest_error"`
	Largest      WrongElement `json:"largest"`
	// First has the lowest address. The finding's place, block and thread are those of its writer.
	First  WrongElement `json:"first"`
	Writer Writer       `json:"writer"`
	// Address is that of First on the device, if the Writer is known.
	Address uint64 `json:"address,omitempty"`
	// Rtol and Atol are the tolerances that First was held to.
	Rtol float64 `json:"rtol"`
	Atol float64 `json:"atol"`
}

// WrongElement is one that is not what was expected.
type WrongElement struct {
	// Name is as the source would write it, such as "z[3][17]" or "points[7].x".
	Name   string `json:"name"`
	Index  []int  `json:"index"`
	DType  string `json:"dtype"`
	Got    string `json:"got"`
	Wanted string `json:"wanted"`
	// Offset counts bytes from the buffer's start.
	Offset uint64 `json:"offset"`
}

// Writer says what last wrote a wrong element.
type Writer string

// The writers. One is unknown if the launch could not be run again to find it.
const (
	WrittenByKernel Writer = "kernel"
	NotWritten      Writer = "none"
	UnknownWriter   Writer = "unknown"
)
