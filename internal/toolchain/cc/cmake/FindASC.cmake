# For projects that put this folder on CMAKE_MODULE_PATH.
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
