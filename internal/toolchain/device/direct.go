package device

import (
	"fmt"
	"strings"

	"github.com/simtbox/simtbox/hostabi"
	"github.com/simtbox/simtbox/internal/toolchain/llvmir"
)

// queueDirectCalls makes scalar code's plain calls of __simd_vf__ functions do what
// asc_vf_call does, as on the chip. Such a function is then an entry itself.
func (b *Build) queueDirectCalls(caller *llvmir.Function, graph functionGraph) {
	for i, line := range caller.Body {
		callee := graph.byName[llvmir.Callee(line)]
		if callee == nil || callee.Body == nil || b.classes[callee.Name] != simdVF {
			continue
		}
		starter := fmt.Sprintf("@%q", "simtbox.queue."+llvmir.Unquote(callee.Name))
		if b.vectorFunctions[callee.Name] == nil {
			if b.subprogram(callee).Ref("type").Ref("types").List()[0] != nil {
				b.refuse(declaredAt(b.subprogram(callee)), "a vector function must return void; hand results back through __ubuf__ memory")
			}
			b.vectorFunctions[callee.Name] = &hostabi.Kernel{Export: llvmir.Unquote(callee.Name)}
			b.describeUsersFunction(b.vectorFunctions[callee.Name], callee)
			b.module.Functions = append(b.module.Functions, b.newStarter(starter, callee))
		}
		caller.Body[i] = strings.Replace(line, callee.Name+"(", starter+"(", 1)
	}
}

// newStarter writes what queue_threads, in simtbox/hybrid/machine.h, is for a warp and this function.
func (b *Build) newStarter(name string, function *llvmir.Function) *llvmir.Function {
	var described hostabi.Kernel
	arguments := function.Params()
	// Finish describes the types, and reports what is wrong with them.
	scratch := &Build{module: b.module, types: map[*llvmir.Node]hostabi.TypeID{}}
	scratch.describeParameters(&described, function)

	var params, body []string
	offset := 0
	for _, param := range described.Params {
		if i := len(params); param.Pass != hostabi.PassNothing {
			params = append(params, fmt.Sprintf("%s %%value%d", llvmir.Type(arguments[i]), i))
			body = append(body, fmt.Sprintf("%%place%d = getelementptr inbounds i8, ptr %%packed, i64 %d", i, offset))
			if param.Pass == hostabi.PassAddress {
				b.module.Declare("declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)")
				body = append(body, fmt.Sprintf("call void @llvm.memcpy.p0.p0.i32(ptr %%place%d, %s, i32 %d, i1 false)", i, params[i], param.Size))
			} else {
				body = append(body, fmt.Sprintf("store %s, ptr %%place%d", params[i], i))
			}
		}
		offset += int(param.PackedSize())
	}
	b.module.Declare(fmt.Sprintf(`declare void %s(i64, i32, i32, i32, i64) nounwind "wasm-import-module"="%s" "wasm-import-name"="vf_call"`, vfCall, hostabi.ImportModule))
	return &llvmir.Function{
		Name: name, Header: fmt.Sprintf("define internal void %s(%s) alwaysinline {", name, strings.Join(params, ", ")),
		Body: append(append([]string{fmt.Sprintf("%%packed = alloca [%d x i8], align 8", max(offset, 8))}, body...),
			"call void @__simtbox_pass_on_settings()",
			"%address = ptrtoint ptr %packed to i64",
			fmt.Sprintf("call void %s(i64 ptrtoint (ptr %s to i64), i32 %d, i32 1, i32 1, i64 %%address)", vfCall, function.Name, hostabi.WarpSize),
			"ret void"),
	}
}
