# A sample that builds its kernels with the functions of ascendc.cmake.
cmake_minimum_required(VERSION 3.16)
project(older CXX)
set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS kernel)
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)

ascendc_library(kernels SHARED add.cpp)
target_sources(kernels PRIVATE side.kernel)
ascendc_compile_definitions(kernels PRIVATE -DSTEP=3)
ascendc_compile_options(kernels PRIVATE -DSIDE=10 -forward-options-to-host-compiler -DSIDE=200)

add_executable(main main.cpp)
target_link_libraries(main PRIVATE kernels runtime_camodel npu_drv)
