// The host's headers, as C and as C++.
#include <stdio.h>

#include "dlog_pub.h"
#include "securec.h"

#define EXPECT(condition) if (!(condition)) printf("line %d: %s\n", __LINE__, #condition)
#define GIVES(code, call, left) do { strcpy(text, "abc"); EXPECT((call) == (code) && !strcmp(text, left)); } while (0)

int main(void) {
    char text[8];
    GIVES(EOK, memcpy_s(text, 8, "xy", 2), "xyc");
    GIVES(EOK, memcpy_s(text, 8, text, 4), "abc");
    GIVES(ERANGE, memcpy_s(text, 0, "xy", 0), "abc");
    GIVES(EINVAL, memcpy_s(NULL, 8, "xy", 2), "abc");
    GIVES(EINVAL_AND_RESET, memcpy_s(text, 8, NULL, 2), "");
    GIVES(ERANGE_AND_RESET, memcpy_s(text, 1, "xy", 2), "");
    GIVES(EOVERLAP_AND_RESET, memcpy_s(text + 1, 4, text, 2), "a");
    GIVES(EOK, memmove_s(text + 1, 4, text, 2), "aab");
    GIVES(EOK, memset_s(text, 8, 'z', 2), "zzc");
    GIVES(ERANGE_AND_RESET, memset_s(text, 1, 'z', 2), "zbc");
    GIVES(EOK, strcpy_s(text, 8, "1234567"), "1234567");
    GIVES(ERANGE_AND_RESET, strcpy_s(text, 8, "12345678"), "");
    GIVES(EOK, strncpy_s(text, 8, "123456789", 2), "12");
    GIVES(EOK, strcat_s(text, 8, "1234"), "abc1234");
    GIVES(ERANGE_AND_RESET, strcat_s(text, 8, "12345"), "");
    GIVES(EINVAL_AND_RESET, strcat_s(text, 3, "1"), "");
    GIVES(EOK, strncat_s(text, 8, "12345", 1), "abc1");
    GIVES(7, sprintf_s(text, 8, "%d", 1234567), "1234567");
    GIVES(-1, sprintf_s(text, 8, "%d", 12345678), "");
    GIVES(3, snprintf_s(text, 8, 3, "%d", 123), "123");
    GIVES(-1, snprintf_s(text, 8, 3, "%d", 1234), "123");
    GIVES(-1, snprintf_s(text, 4, 4, "%d", 1234), "");
    GIVES(3, snprintf_truncated_s(text, 4, "%d", 1234), "123");

    dlog_info(APP, "hidden %d", 1);
    dlog_error(APP, "shown %d", 2);
    EXPECT(dlog_setlevel(APP, DLOG_INFO, 0) == 0 && dlog_setlevel(APP, 9, 0) != 0);
    dlog_info(APP, "shown %d\n", 3);
    dlog_info(OP, "hidden %d", 4);
    EXPECT(dlog_setlevel(-1, DLOG_NULL, 0) == 0 && dlog_getlevel(OP, NULL) == DLOG_NULL);
    dlog_error(APP, "hidden %d", 5);
    return 0;
}
