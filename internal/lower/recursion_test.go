package lower_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/machine"
)

const recursiveFunctions = `#include "simt_api/asc_simt.h"
#define F __attribute__((noinline)) __aicore__
F long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
F bool odd(int n);
F bool even(int n) { return n == 0 || odd(n - 1); }
F bool odd(int n) { return n != 0 && even(n - 1); }
F int chain(const int* above, int n) { int own[3] = {*above, n, n + *above}; return n == 0 ? *above : chain(own + n % 3, n - 1) + own[n % 2]; }
F float tree(int n, float x) {
    for (int i = 0; i < n; i++) for (int j = i; j < 2; j++) { if (x > 500) break; x = x * 0.5f + tree(n - 1, j + x) + fibonacci(i + j); }
    return x + 1;
}
F void fill(int* p, int n) { if (n > 1) { fill(p, n / 2); fill(p + n / 2, n - n / 2); } else { *p += n; } p[0]++; }
F int varying(int n) { int own[n]; for (int i = 0; i < n; i++) own[i] = i * n; return own[n / 2] + (n % 8 > 1 ? varying(n - 1) : 0); }
F int descend(int n) { return n == 0 ? 0 : descend(n - 1) * 3 + 1; }
F int voting(int n) { return n == 0 ? 0 : voting(n - 1) + asc_ballot(n & 1); }
`

func recursiveLaunch(t *testing.T, statements ...string) (*rig, []*machine.Launch, []byte) {
	source := recursiveFunctions
	for i, statement := range statements {
		source += fmt.Sprintf("__global__ void k%d(int* out) { int t = blockIdx.x * 40 + threadIdx.x; %s }\n", i, statement)
	}
	r := newRig(t, load(t, source))
	out := r.allocate(4 * outputWords)
	var launches []*machine.Launch
	for i := range statements {
		launches = append(launches, r.launch(fmt.Sprint("k", i), machine.Dim3{3, 1, 1}, machine.Dim3{40, 1, 1}, uint64(out)))
	}
	return r, launches, r.bytes(out, 4*outputWords)
}

func TestRecursionAndVaryingFramesAreCompiled(t *testing.T) {
	r, launches, out := recursiveLaunch(t,
		"out[t] = fibonacci(t % 12) + asc_ballot(fibonacci(t % 5) & 1);",
		"for (int i = 0; i < 3; i++) { out[t] += odd(t + i) << i; asc_syncthreads(); }",
		"out[t] = chain(&t, t % 20);",
		"out[t] = 16 * tree(t % 4, t);",
		"fill(out + 16 * t, 1 + t % 16);",
		"out[t] = varying(1 + t);",
	)
	for _, launch := range launches {
		clear(out)
		agree(t, r, launch, out)
	}
}

func TestAStackOverflowsAsInTheInterpreter(t *testing.T) {
	r, launches, _ := recursiveLaunch(t,
		"out[t] = descend(t == 7 ? 2046 : 1);", "out[t] = descend(t == 7 ? 2047 : 1);", "out[t] = descend(t == 7 ? 2048 : 1);",
		"out[t] = chain(&t, t == 47 ? 1500 : 1);", "out[t] = varying(t == 7 ? 5000 : 1);", "out[t] = varying(t == 7 ? -1 : 1);",
	)
	for i, launch := range launches {
		want := r.interpret(launch)
		got, err := r.run(launch, variant{})
		if err != nil || verdict(got) != verdict(want) || want != nil && got.Message != want.Message || i > 1 && want == nil || i == 0 && want != nil {
			t.Errorf("kernel %d gives %+v %v, want %+v", i, got, err, want)
		}
	}
}

func TestRecursionThatOtherLanesCouldWatchIsDeclined(t *testing.T) {
	r, launches, _ := recursiveLaunch(t, "out[t] = voting(t % 5);")
	if _, err := r.run(launches[0], variant{}); !errors.Is(err, lower.ErrDeclined) {
		t.Errorf("got %v", err)
	}
}
