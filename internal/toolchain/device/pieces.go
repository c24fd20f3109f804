package device

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/internal/lazy"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// longestBlock bounds a basic block, in whose length llc takes cubic time.
const longestBlock = 300

var incomingBlock = lazy.Pattern(`, %[^ ,\[\]]+ \]`)

// cutLongBlocks chains long basic blocks from pieces, which leaves no branch in the WebAssembly.
func cutLongBlocks(f *llvmir.Function) {
	if len(f.Body) <= longestBlock {
		return
	}
	// lastPiece is by the block's label. The entry may have none.
	lastPiece, label, length := map[string]string{"": ""}, "", 0
	lastSlot := 0
	for i, line := range f.Body {
		if strings.Contains(line, " = alloca ") {
			lastSlot = i
		}
	}
	var lines []string
	for i, line := range f.Body {
		switch in := llvmir.ParseInstruction(line); {
		case in.Op == "label":
			label, _, _ = strings.Cut(line, ":")
			lastPiece[label], length = "", 0
		case i <= lastSlot: // stack slots must stay in the entry
		case length >= longestBlock && (in.Op == "call" || in.Op == "store" || in.Op == "load"):
			lastPiece[label], length = fmt.Sprintf("piece.%d", i), 0
			lines = append(lines, "br label %"+lastPiece[label], lastPiece[label]+":")
		}
		lines, length = append(lines, line), length+1
	}
	if len(lines) == len(f.Body) {
		return
	}
	for i, line := range lines {
		if llvmir.ParseInstruction(line).Op != "phi" {
			continue
		}
		lines[i] = incomingBlock().ReplaceAllStringFunc(line, func(incoming string) string {
			piece, labelled := lastPiece[incoming[len(", %"):len(incoming)-len(" ]")]]
			if !labelled {
				piece = lastPiece[""]
			}
			if piece == "" {
				return incoming
			}
			return ", %" + piece + " ]"
		})
	}
	f.Body = lines
}
