# find_package(ASC) for simtbox. It makes ASC a language that project() can enable,
# and lets plain C and C++ targets find the ACL's headers and libraries.
set(ASC_FOUND TRUE)
get_filename_component(ASC_DIR "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(ASC_ROOT_DIR "${ASC_DIR}/../../.." ABSOLUTE)
set(ASC_INCLUDE_DIRS "${ASC_ROOT_DIR}/include")
set(ASC_LIBRARY_DIRS "${ASC_ROOT_DIR}/lib64")

list(PREPEND CMAKE_MODULE_PATH "${ASC_DIR}")
include_directories(BEFORE SYSTEM "${ASC_INCLUDE_DIRS}")
link_directories(BEFORE "${ASC_LIBRARY_DIRS}")
