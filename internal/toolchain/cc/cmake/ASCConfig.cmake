# find_package(ASC) for simtbox. It makes ASC a language that project() can enable,
# and lets plain C and C++ targets find the ACL's headers and libraries.
set(ASC_FOUND TRUE)
set(ASC_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}")
set(ASC_INCLUDE_DIRS "${ASC_ROOT_DIR}/include")
set(ASC_LIBRARY_DIRS "${ASC_ROOT_DIR}/lib")

list(PREPEND CMAKE_MODULE_PATH "${ASC_ROOT_DIR}")
include_directories(BEFORE SYSTEM "${ASC_INCLUDE_DIRS}")
link_directories(BEFORE "${ASC_LIBRARY_DIRS}")
