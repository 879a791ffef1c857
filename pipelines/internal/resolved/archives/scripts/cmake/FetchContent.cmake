# Is found in place of the module of this name. hook.cmake takes this folder off the path, so the real one comes next.
include("${CMAKE_CURRENT_LIST_DIR}/hook.cmake")
include(FetchContent)
