// The prelude for editors, which read a file without the token pass and cannot tell a pure one from a hybrid one.
#pragma clang system_header

#include "precompiled.h"
#include "prelude.h"

// Only the token pass can tell a variable in the Unified Buffer from a pointer into it.
#undef __ubuf__
#define __ubuf__

#undef __VEC_SCOPE__
#define __VEC_SCOPE__

// This takes the launches of both kinds.
namespace __simtbox {
struct block_or_size {
    template <class Any> block_or_size(Any);
    block_or_size(unsigned x = 0, unsigned y = 1, unsigned z = 1);
};
}  // namespace __simtbox
int __hipPushCallConfiguration(dim3 grid, __simtbox::block_or_size = {}, __simtbox::block_or_size = {}, void* stream = nullptr);
