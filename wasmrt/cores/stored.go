package cores

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"

	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower"
	"github.com/simtbox/simtbox/internal/lower/abi"
)

// leastStored is the size of a block module from which loading it saves more than a few writes cost.
const leastStored = 24 << 10

// stored is a program as the store has it.
type stored struct {
	Program *abi.Program
	// Native is the one file of wazero's own cache, and Path its place there.
	Path   string
	Native []byte
}

// storeKey names all that the code depends on.
func (c *Compiler) storeKey(module *ir.Module, kernel *ir.Kernel, config lower.Config) string {
	// Each kernel has vector functions of its own, since they share its memory.
	var place string
	for i, outer := range module.Kernels {
		if outer == kernel {
			place = fmt.Sprint(i)
		}
		for index, function := range outer.VectorFunctions {
			if function == kernel {
				place = fmt.Sprint(i, index)
			}
		}
	}
	return c.Store.Key(module.Digest(), place, fmt.Sprintf("%#v", config))
}

// restore reports whether the store had the code.
func (c *Compiler) restore(code *program, key string) bool {
	var entry stored
	data, found := c.Store.Read(key)
	if !found || gob.NewDecoder(bytes.NewReader(data)).Decode(&entry) != nil {
		return false
	}
	code.Program = entry.Program
	return c.compileInFolder(code, &entry) == nil
}

// compileAndStore reports false if there is no folder to do so in.
func (c *Compiler) compileAndStore(code *program, key string) bool {
	entry := stored{Program: code.Program}
	if c.compileInFolder(code, &entry) != nil {
		return false
	}
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(entry) == nil {
		c.Store.Write(key, data.Bytes())
	}
	return true
}

// compileInFolder hands wazero the entry's machine code, or gives the entry what wazero makes. wazero
// trusts whatever its folder holds, and has one for each runtime, so the program gets both for itself.
func (c *Compiler) compileInFolder(code *program, entry *stored) error {
	folder, err := c.Store.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	files, err := wazero.NewCompilationCacheWithDir(folder)
	if err == nil && entry.Native != nil {
		err = os.WriteFile(filepath.Join(folder, entry.Path), entry.Native, 0o600)
	}
	if err != nil {
		return err
	}
	if code.runtime, err = newRuntime(files); err != nil {
		return err
	}
	if code.compiled, err = code.runtime.CompileModule(context.Background(), code.Binary); err != nil {
		return err
	}
	if made, _ := filepath.Glob(filepath.Join(folder, "*", "*")); entry.Native == nil && len(made) == 1 {
		entry.Path = made[0][len(folder):]
		entry.Native, _ = os.ReadFile(made[0]) // without it, the entry still saves lowering
	}
	return nil
}
