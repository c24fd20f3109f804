// What a core knows of itself and of its launch, its caches, and the workspace.
#pragma once

#include "atomics.h"
#include "control.h"
#include "copies.h"
#include "tiling.h"

namespace AscendC {

__SIMT_INLINE int64_t GetBlockIdx() { return blockIdx.x; }
__SIMT_INLINE int64_t GetBlockNum() { return gridDim.x; }
__SIMT_INLINE int64_t GetSubBlockIdx() { return 0; }
__SIMT_INLINE int64_t GetSubBlockNum() { return 1; }
__SIMT_INLINE int64_t GetTaskRatio() { return 1; }
__SIMT_INLINE int64_t GetTaskRation() { return 1; }
__SIMT_INLINE int64_t GetSystemCycle() { return __simt_clock(); }
__SIMT_INLINE void GetArchVersion(uint32_t& version) { version = 0x3510; }
__SIMT_REFUSE(GetProgramCounter, "simtbox has no program counter to give");

constexpr uint32_t VECTOR_REG_WIDTH = 256, ONE_REPEAT_BYTE_SIZE = VECTOR_REG_WIDTH, ONE_BLK_SIZE = __simtbox::data_block, TOTAL_UB_SIZE = 248 * 1024;
__SIMT_SHARED constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }
__SIMT_SHARED constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
__SIMT_SHARED constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
__SIMT_INLINE uint32_t GetRuntimeUBSize() { return __simtbox::ub_size(); }

__SIMT_INLINE void InitSocState() {
    __simtbox::reset_vector_registers();
    DisableDmaAtomic();
    SetStoreAtomicConfig<AtomicDtype::ATOMIC_NONE, AtomicOp::ATOMIC_SUM>();
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    ResetLoopModePara(DataCopyMVType::UB_TO_OUT);
}

struct AscendCUtils {
    static __SIMT_INLINE void SetOverflow(uint64_t gives_infinity) { SetCtrlSpr<48, 48>(gives_infinity); }
};

[[noreturn]] __SIMT_INLINE void Trap() { __trap(); }
template <int = 1> __SIMT_INLINE void Nop() {}

enum class EngineType : int32_t { AIC = 1, AIV = 2 };
template <EngineType Engine, auto Function, class... Arguments> __SIMT_INLINE void Async(Arguments... arguments) {
    if constexpr (Engine == EngineType::AIV) Function(arguments...);
}

// Memory is coherent here. The checker is told, so that it does not warn of stale loads.
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <class T, CacheLine Lines, DcciDst = DcciDst::CACHELINE_OUT> __SIMT_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
    if constexpr (Lines == CacheLine::ENTIRE_DATA_CACHE) __simt_cache_invalidate_all();
    else __simt_cache_invalidate(__simtbox::address(tensor.GetPhyAddr()));
}
template <class T, CacheLine, DcciDst> __SIMT_INLINE void DataCacheCleanAndInvalid(const LocalTensor<T>&) {}
template <class Offset> __SIMT_INLINE void DataCachePreload(const GlobalTensor<uint64_t>&, Offset) {}
__SIMT_INLINE void ICachePreLoad(int64_t) {}
__SIMT_INLINE int64_t GetICachePreloadStatus() { return 0; }

template <class T> __SIMT_INLINE T ReadGmByPassDCache(const volatile T* address) { return *address; }
template <class T> __SIMT_INLINE void WriteGmByPassDCache(volatile T* address, __simtbox::exactly<T> value) { *address = value; }

// No part of a workspace is the library's.
__SIMT_INLINE uint8_t* GetUserWorkspace(uint8_t* workspace) { return workspace; }
__SIMT_INLINE void SetSysWorkspace(uint8_t* workspace) { __simtbox::bookkeeping().system_workspace = workspace; }
__SIMT_INLINE void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }
__SIMT_INLINE uint8_t* GetSysWorkSpacePtr() {
    uint8_t* own = __simtbox::bookkeeping().system_workspace;
    return own ? own : __simt_test_settings.system_workspace;
}

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

__SIMT_INLINE void asc_init() { AscendC::InitSocState(); }
__SIMT_INLINE int64_t asc_get_block_idx() { return AscendC::GetBlockIdx(); }
__SIMT_INLINE int64_t asc_get_block_num() { return AscendC::GetBlockNum(); }
template <int = 0> __SIMT_INLINE int64_t get_block_idx() { return AscendC::GetBlockIdx(); }
template <int = 0> __SIMT_INLINE int64_t get_block_num() { return AscendC::GetBlockNum(); }
__SIMT_INLINE int64_t asc_get_sub_block_id() { return AscendC::GetSubBlockIdx(); }
__SIMT_INLINE int64_t asc_get_sub_block_num() { return AscendC::GetSubBlockNum(); }
__SIMT_INLINE int64_t asc_get_system_cycle() { return AscendC::GetSystemCycle(); }
__SIMT_INLINE void asc_get_arch_ver(uint32_t& version) { AscendC::GetArchVersion(version); }
__SIMT_SHARED constexpr int64_t asc_get_vf_len() { return AscendC::GetVecLen(); }
__SIMT_INLINE int64_t asc_get_ctrl() { return AscendC::GetCtrlSpr<0, 63>(); }
__SIMT_INLINE void asc_set_ctrl(uint64_t bits) { AscendC::SetCtrlSpr<0, 63>(bits); }

// The call gives no size, so it makes all of the UB usable.
__SIMT_INLINE uint64_t asc_get_phy_buf_addr(uint64_t offset) { return __simtbox::claim(0, __simtbox::dynamic_room()) + offset; }

__SIMT_INLINE void asc_dci() { __simt_cache_invalidate_all(); }
__SIMT_INLINE void asc_dcci_entire_all() { asc_dci(); }
__SIMT_INLINE void asc_dcci_entire_out() { asc_dci(); }
__SIMT_INLINE void asc_dcci_entire_atomic() { asc_dci(); }
__SIMT_INLINE void asc_dcci_entire_ub() {}
__SIMT_INLINE void asc_ub_dcci_single(const void*) {}

// The compiler's own built-in. As a template, it gives way to a program's function of that name.
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <int = 0> __SIMT_INLINE void dcci(const volatile void* address, uint64_t lines, uint64_t where = CACHELINE_OUT) {
    if (where == CACHELINE_UB) return;
    if (lines == ENTIRE_DATA_CACHE) __simt_cache_invalidate_all();
    else __simt_cache_invalidate(__simtbox::address(address));
}

__SIMT_INLINE void asc_datacache_preload(const void*, int64_t) {}
__SIMT_INLINE void asc_icache_preload(const void*, int64_t = 0) {}
__SIMT_INLINE int64_t asc_get_icache_preload_status() { return 0; }
template <class T> __SIMT_INLINE void asc_store_dev(T* address, __simtbox::exactly<T> value) { AscendC::WriteGmByPassDCache(address, value); }
