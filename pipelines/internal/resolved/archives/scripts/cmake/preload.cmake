# Makes the project load faultline-hook.cmake. This file is given to `cmake -C`, from which only the cache reaches the project.
#
# There are two ways in, since a project may fetch before it calls project(), and may also overwrite CMAKE_MODULE_PATH.
# Both lead to a copy in the build folder, which lasts as long as the cache that names it.

set(_faultline_copy "${CMAKE_BINARY_DIR}/CMakeFiles/faultline")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/modules/" DESTINATION "${_faultline_copy}" NO_SOURCE_PERMISSIONS)

set(_faultline_path "$CACHE{CMAKE_MODULE_PATH}")
list(INSERT _faultline_path 0 "${_faultline_copy}")
list(REMOVE_DUPLICATES _faultline_path)
set(CMAKE_MODULE_PATH "${_faultline_path}" CACHE STRING "" FORCE)
if(NOT DEFINED CACHE{CMAKE_PROJECT_INCLUDE_BEFORE})
  set(CMAKE_PROJECT_INCLUDE_BEFORE "${_faultline_copy}/faultline-hook.cmake" CACHE FILEPATH "")
endif()
