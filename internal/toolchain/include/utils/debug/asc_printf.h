// Device printf. There is no include guard, so that it sees ASCENDC_DUMP
// whenever that is defined.
#include "../../simt_api/detail/print.h"

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0 && !defined(__SIMT_PRINTING_IS_OFF)
#define __SIMT_PRINTING_IS_OFF
template <class... __Arguments> constexpr bool __simtbox::printing_is_on<void, __Arguments...> = false;
#endif
