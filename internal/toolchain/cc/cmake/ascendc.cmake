# The vendor's older way to build kernels: a project includes this file, and makes libraries of C++ files that hold kernels and their launchers.
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
enable_language(ASC)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE)
  target_include_directories(host_intf_pub SYSTEM INTERFACE "${ASC_INCLUDE_DIRS}")
  target_link_directories(host_intf_pub INTERFACE "${ASC_LIBRARY_DIRS}")
  target_link_libraries(host_intf_pub INTERFACE ascendcl)
endif()

function(ascendc_library target kind)
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
  add_library(${target} ${kind} ${ARGN})
  # A property, since the project may go on with either form of target_link_libraries.
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES host_intf_pub)
endfunction()

function(ascendc_include_directories)
  target_include_directories(${ARGV})
endfunction()

function(ascendc_compile_definitions)
  if(ARGV MATCHES ";(-D)?HAVE_TILING(;|$)")
    message(FATAL_ERROR "simtbox does not support HAVE_TILING, by which the vendor's launcher copies the tiling struct to the device")
  endif()
  target_compile_definitions(${ARGV})
endfunction()

function(ascendc_compile_options target scope)
  list(JOIN ARGN "\" \"" flags)
  string(REPLACE "\"-forward-options-to-host-compiler\"" "-Xaicore-end -Xhost-start" sides "\"${flags}\"")
  if(sides MATCHES "-Xhost-start")
    target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:ASC>:SHELL:-Xaicore-start ${sides} -Xhost-end>")
  elseif(ARGN)
    target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:ASC>:SHELL:-Xaicore-start ${sides} -Xaicore-end>")
  endif()
endfunction()
