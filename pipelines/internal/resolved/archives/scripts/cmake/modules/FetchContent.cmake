# Is found in place of the module of this name. faultline-hook.cmake takes this folder off the path, so the real one comes next.
include("${CMAKE_CURRENT_LIST_DIR}/faultline-hook.cmake")
include(FetchContent)
