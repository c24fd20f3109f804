#include <algorithm>

#include "log/log.h"
#include "rows.h"
#include "securec.h"
#include "tiling.h"
#include "tiling/platform/platform_ascendc.h"

static uint32_t blocks_for(uint32_t rows) { return std::min(rows, platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv()); }

rowsStatus rowsScale(aclrtStream stream, float* matrix, aclDataType type, int rows, int columns, int pitch, const float* factor) {
    OP_CHECK_IF(type != ACL_FLOAT, OP_LOGE("rowsScale", "elements of %zu bytes are no floats", aclDataTypeSize(type)), return ROWS_INVALID_VALUE);
    Tiling tiling = {uint32_t(rows), uint32_t(columns), uint32_t(pitch), 0};
    aclrtPtrAttributes where;
    if (aclrtPointerGetAttributes(factor, &where) != ACL_SUCCESS) return ROWS_INVALID_VALUE;
    if (where.location.type == ACL_MEM_LOCATION_TYPE_DEVICE) {
        aclrtMemcpy(&tiling.factor, sizeof(float), factor, sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
    } else if (memcpy_s(&tiling.factor, sizeof(float), factor, sizeof(float)) != EOK) {
        return ROWS_INVALID_VALUE;
    }
    OP_LOGD(std::string("rowsScale"), "scaling by %g", tiling.factor);
    launch_scale(reinterpret_cast<uint8_t*>(matrix), tiling, blocks_for(rows), stream);
    return ROWS_SUCCESS;
}

rowsStatus rowsSum(aclrtStream stream, const float* matrix, int rows, int columns, int pitch, float* sums) {
    const Tiling tiling = {uint32_t(rows), uint32_t(columns), uint32_t(pitch), 1};
    launch_sum((uint8_t*)matrix, reinterpret_cast<uint8_t*>(sums), tiling, blocks_for(rows), stream);
    return ROWS_SUCCESS;
}
