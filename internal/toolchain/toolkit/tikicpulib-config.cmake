# find_package(tikicpulib) for simtbox. The header is the compiler's own, so each target only brings the runtime.
get_filename_component(tikicpulib_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../.." ABSOLUTE)

foreach(part ascend950 ascend910_95 ascend950pr_9579 ascend950pr_9589 ascend950pr_9599 Ascend950PR_9579 Ascend950PR_9589 Ascend950PR_9599
    ${SOC_VERSION})
  if(NOT TARGET tikicpulib::${part})
    add_library(tikicpulib::${part} INTERFACE IMPORTED)
    set_target_properties(tikicpulib::${part} PROPERTIES
      INTERFACE_LINK_LIBRARIES "${tikicpulib_ROOT_DIR}/lib64/${CMAKE_SHARED_LIBRARY_PREFIX}ascendcl${CMAKE_SHARED_LIBRARY_SUFFIX}"
      INTERFACE_COMPILE_DEFINITIONS "__CCE_KT_TEST__;ASCENDC_CPU_DEBUG"
      INTERFACE_INCLUDE_DIRECTORIES "${tikicpulib_ROOT_DIR}/include")
  endif()
endforeach()
