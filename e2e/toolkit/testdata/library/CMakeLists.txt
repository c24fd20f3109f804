# An operator library of the usual shape: C++ files that are all compiled as ASC, a C API, and tests for g++.
cmake_minimum_required(VERSION 3.16)
project(rows LANGUAGES CXX)

set(toolkit "$ENV{ASCEND_HOME_PATH}")
set(machine "${toolkit}/${CMAKE_SYSTEM_PROCESSOR}-linux")
file(STRINGS "${machine}/include/version/asc_devkit_version.h" version REGEX "^#define ASC_DEVKIT_M(AJ|IN)OR [0-9]+")
if(NOT version MATCHES "MAJOR 9;.*MINOR [1-9]")
  message(FATAL_ERROR "The kit is too old: ${version}")
endif()

find_package(ASC REQUIRED)
project(rows LANGUAGES ASC CXX)

file(GLOB sources src/*.cpp)
add_library(rows SHARED ${sources})
set_source_files_properties(${sources} PROPERTIES LANGUAGE ASC)
target_include_directories(rows PUBLIC include PRIVATE "${toolkit}/pkg_inc/op_common" "${toolkit}/pkg_inc/base" "${machine}/asc/include")
target_compile_options(rows PRIVATE --npu-arch=dav-3510 "-Wno-#pragma-messages")
target_link_directories(rows PRIVATE "${toolkit}/lib64")
target_link_libraries(rows PRIVATE ascendc_runtime ascendcl c_sec ge_common_base platform tiling_api unified_dlog)

find_package(GTest REQUIRED)
add_executable(rows_test test/rows_test.cpp)
target_compile_features(rows_test PRIVATE cxx_std_17)
target_link_libraries(rows_test PRIVATE rows "${toolkit}/lib64/libascendcl.so" "${toolkit}/lib64/libc_sec.so" GTest::gtest_main)

enable_testing()
add_test(NAME rows COMMAND rows_test)
