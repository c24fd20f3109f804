package simtbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/simtbox/simtbox"
)

// Run to a line, look at a variable, and ask where an element came from.
func ExampleModule_Replay() {
	ctx := context.Background()
	module, err := simtbox.Build(ctx, simtbox.Source{Files: map[string]string{"reverse.asc": `
__global__ void reverse(int* data) {
    __ubuf__ int tile[4];
    tile[threadIdx.x] = data[threadIdx.x];
    asc_syncthreads();
    int mirrored = tile[3 - threadIdx.x];
    data[threadIdx.x] = mirrored;
}`}})
	if err != nil {
		log.Fatal(err)
	}
	launch := simtbox.Launch{Kernel: "reverse", Grid: simtbox.Dim3{X: 1}, Block: simtbox.Dim3{X: 4}, Args: []any{[]int32{10, 20, 30, 40}}}
	replay, _, err := module.Replay(ctx, launch, simtbox.Options{})
	if err != nil {
		log.Fatal(err)
	}

	recording, err := replay.Record(ctx, simtbox.Focus{Seek: &simtbox.Seek{Line: 6}})
	if err != nil {
		log.Fatal(err)
	}
	step := *recording.Focus
	value, _ := recording.StateAfter(step).Value(0, "reverse", "mirrored")
	fmt.Println("thread 0 has mirrored =", value)

	writer, err := replay.LastWriter(ctx, recording, "tile[3]", step, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("thread %d wrote %s at line %d\n", writer.Thread, writer.Value, writer.Line)
	// Output:
	// thread 0 has mirrored = 40
	// thread 3 wrote 40 at line 4
}
