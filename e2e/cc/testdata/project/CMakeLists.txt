cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(scaling LANGUAGES ASC CXX)

set(SIMT_FLAGS $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-3510 --enable-simt>)
include_directories(include)

# Device code of one file calls that of another.
add_library(scale_static STATIC src/scale.asc src/factor.asc)
target_compile_options(scale_static PRIVATE ${SIMT_FLAGS} $<$<COMPILE_LANGUAGE:ASC>:-dc>)
add_library(scale_shared SHARED src/scale.asc src/factor.asc)
target_compile_options(scale_shared PRIVATE ${SIMT_FLAGS})

foreach(kind static shared)
  add_executable(with_${kind} src/main.cpp)
  target_link_libraries(with_${kind} PRIVATE scale_${kind} ascendcl tiling_api platform m dl)
endforeach()

add_executable(mixed src/main.cpp src/scale.asc src/factor.asc)
target_compile_options(mixed PRIVATE ${SIMT_FLAGS} -Wall -Wextra -Werror)

enable_testing()
foreach(program with_static with_shared mixed)
  add_test(NAME ${program} COMMAND ${program})
  set_tests_properties(${program} PROPERTIES ENVIRONMENT SIMTBOX_MODE=check PASS_REGULAR_EXPRESSION "3 6 9 on 64 cores")
endforeach()
