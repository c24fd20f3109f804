// assert and ascendc_assert, for host and device code alike.
#include <assert.h>
