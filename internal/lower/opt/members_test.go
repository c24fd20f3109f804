package opt_test

import (
	"fmt"
	"testing"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/ir"
	"github.com/simtbox/simtbox/internal/lower/abi"
	"github.com/simtbox/simtbox/internal/lower/opt"
	"github.com/simtbox/simtbox/internal/lower/ssa/ssatest"
	"github.com/simtbox/simtbox/internal/machine"
	"github.com/simtbox/simtbox/internal/wasm"
)

func TestMembersInTheWindowNeedNoCheck(t *testing.T) {
	for offset, checks := range map[int]int{0: 1, 8: 0, 12: 1, 16: 0, 24: 1} {
		k := ssatest.Parse(t, wasm.I64, fmt.Sprintf(`entry: t = thread; distance = setting #4100; wide = i64.extend_i32_u distance
			member = i64.add wide %d; p = i64.load member`, machine.DeviceBase+offset)+storeAt("p", "t")+"return")
		k.InLowerWindow(4100)
		k.Kernel.Params = []hostabi.Param{{Pass: hostabi.PassAddress, Size: 24}}
		k.Kernel.Func = &ir.Func{Params: []ir.Type{wasm.I64, wasm.I64}}
		k.Config.Classes = abi.Classes([]abi.Class{abi.LowerWindow, abi.Any, abi.LowerWindow, abi.UpperWindow})
		opt.BoundMembers(k.Unit)
		opt.NarrowAddresses(k.Unit)
		k.Has(counts{"check": checks})
	}
}
