package main

import (
	"os"
	"path/filepath"

	"github.com/simtbox/simtbox/internal/toolchain"
	"github.com/simtbox/simtbox/wasmrt"
	"github.com/simtbox/simtbox/wasmrt/store"
)

// storingEngine keeps compiled kernels in the user's cache. It is nil for a user without the folders, who compiles them in each run.
func storingEngine() *wasmrt.Engine {
	settings, err := os.UserConfigDir()
	if err != nil {
		return nil
	}
	entries, err := toolchain.OpenCache("")
	if err != nil {
		return nil
	}
	kept, err := store.New(entries, filepath.Join(settings, "simtbox"))
	if err != nil {
		return nil
	}
	return wasmrt.NewEngine(kept)
}
