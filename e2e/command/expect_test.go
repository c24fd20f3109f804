package command

import (
	"strings"
	"testing"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

const addFour = "k.asc add --grid 2 x=x.csv y=x.csv z=zeros:2x2 n=4 "

func TestLaunchExpectsAndKeepsShapes(t *testing.T) {
	dir := launchFolder(t)
	const launch = "launch " + addFour + "--block 2 "
	expect(t, dir, launch+"--out z=z.npy --out z=z.bin --expect x=x.csv", 0, "z: 2 x 2 float32")
	if got := e2etest.Read(t, dir, "z.npy"); !strings.Contains(got, "'shape': (2, 2)") {
		t.Errorf("the file starts with %.80q", got)
	}
	expect(t, dir, launch+"--expect z=z.npy --seeds 3", 0, "no errors")
	expect(t, dir, launch+"--expect z=z.bin --rtol 0 --atol 0 --mode profile", 0)
	expect(t, dir, launch+"--expect z=x.csv --atol 2 --out z=-", 121, "k.asc:4:", "in 2 of 4 elements", "largest error of 4",
		"z[1][0], which is 6 and should be 3", "thread (0,0,0) of block (1,0,0) wrote it last", "[mismatch]")
	for flags, want := range map[string]string{
		"--expect z=none.npy":     `there is no file "none.npy"`,
		"--expect z=zeros:3":      "it has 3 float32 elements, but the buffer has 2 x 2",
		"--expect z=zeros:4x":     "a shape such as 4x256",
		"--expect z":              "a buffer's name and a file",
		"--expect z=0 --rtol -1":  "a finite number from 0 up",
		"--expect z=0 --atol nan": "a finite number from 0 up",
		"--rtol 1":                "need --expect",
	} {
		expect(t, dir, launch+flags, 125, want)
	}
}

func TestReplayOfOneLaunch(t *testing.T) {
	dir := launchFolder(t)
	const replay = "replay " + addFour + "--block-dim 2 "
	for flags, want := range map[string]struct {
		status int
		text   string
	}{
		"--block 1 --thread 1":       {0, "writes z[1][1] = 8"},
		"--block 1 --writer z[1][0]": {0, "thread (0,0,0) of block (1,0,0)"},
		"--expect z=2 --steps 1":     {121, "writes z[0][1] = 4"},
		"--expect z=2":               {121, "writes z[0][1] = 4"},
	} {
		if got := expect(t, dir, replay+flags, want.status).Stdout; !strings.Contains(got, want.text) {
			t.Errorf("%s: want %q in\n%s", flags, want.text, got)
		}
	}
	expect(t, dir, "replay "+addFour+"--block 2", 125, "--block-dim: add is a pure SIMT kernel")
	expect(t, dir, "replay k.asc --block-dim 2", 125, "needs --grid")
	expect(t, dir, "replay "+addFour+"--block-dim 4096", 125, "4096")
}
