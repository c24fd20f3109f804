if(NOT CMAKE_ASC_COMPILER OR NOT EXISTS "${CMAKE_ASC_COMPILER}")
  get_filename_component(CMAKE_ASC_COMPILER "${CMAKE_CURRENT_LIST_DIR}/../../../bin/bisheng" ABSOLUTE)
endif()
set(CMAKE_ASC_COMPILER_ENV_VAR "ASC")

configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in" "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
