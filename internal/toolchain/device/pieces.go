package device

import (
	"strconv"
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
	const prefix = "piece."
	length, lastSlot := 0, 0
	for i, line := range f.Body {
		if strings.Contains(line, " = alloca ") {
			lastSlot = i
		}
	}
	var lines []string
	for i, line := range f.Body {
		switch in := llvmir.ParseInstruction(line); {
		case in.Op == "label":
			length = 0
		case i <= lastSlot: // stack slots must stay in the entry
		case length >= longestBlock && (in.Op == "call" || in.Op == "store" || in.Op == "load"):
			piece := prefix + strconv.Itoa(i)
			lines, length = append(lines, "br label %"+piece, piece+":"), 0
		}
		lines, length = append(lines, line), length+1
	}
	if len(lines) > len(f.Body) {
		f.Body = lines
		redirectPhis(lines, prefix)
	}
}

// redirectPhis makes phis name the last piece of each block that was split. The new pieces' labels have the prefix.
func redirectPhis(lines []string, prefix string) {
	// lastPiece is by the block's label. The entry may have none.
	lastPiece, block := map[string]string{"": ""}, ""
	for _, line := range lines {
		if llvmir.ParseInstruction(line).Op != "label" {
			continue
		}
		if label, _, _ := strings.Cut(line, ":"); strings.HasPrefix(label, prefix) {
			lastPiece[block] = label
		} else {
			block, lastPiece[label] = label, ""
		}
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
}
