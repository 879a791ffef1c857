# Gives a held download the archive of the held commit.
#
# FetchContent, CPM and ExternalProject_Add all end in _ep_add_download_command. A wrapper around any of them would be
# lost when its module is included again, and would change empty arguments and the policies that the function sees. So
# this file watches variables that only those modules use, and changes their neighbours. If a later CMake renames one,
# the hold is missed, and the run says so, since note-builds.sh reads what CMake really did.

cmake_policy(PUSH)
cmake_policy(VERSION 3.15...3.25)

# The project sees its variables as they would be without preload.cmake.
set(_faultline_path "$CACHE{CMAKE_MODULE_PATH}")
list(FILTER _faultline_path EXCLUDE REGEX "/CMakeFiles/faultline$")
if(_faultline_path STREQUAL "")
  unset(CMAKE_MODULE_PATH CACHE)
else()
  set_property(CACHE CMAKE_MODULE_PATH PROPERTY VALUE "${_faultline_path}")
endif()
if(CMAKE_MODULE_PATH MATCHES "/CMakeFiles/faultline(;|$)")
  list(FILTER CMAKE_MODULE_PATH EXCLUDE REGEX "/CMakeFiles/faultline$")
endif()
if("$CACHE{CMAKE_PROJECT_INCLUDE_BEFORE}" STREQUAL CMAKE_CURRENT_LIST_FILE)
  unset(CMAKE_PROJECT_INCLUDE_BEFORE CACHE)
endif()

get_property(_faultline_is_watching GLOBAL PROPERTY _faultline_is_watching)
if(_faultline_is_watching OR "$ENV{FAULTLINE_HOLD}" STREQUAL "" OR NOT IS_DIRECTORY "$ENV{FAULTLINE_HOLD}/archives")
  cmake_policy(POP)
  return()
endif()
set_property(GLOBAL PROPERTY _faultline_is_watching TRUE)

# The build tool may configure again, without the stand-in.
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.19)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL include "$ENV{FAULTLINE_MANAGERS}/archives/cmake/preload.cmake")
endif()

# Runs inside _ep_add_download_command, between reading its options and using them. Those are properties of a target
# before version 3.30, and variables since.
function(_faultline_hold_download)
  if(NOT DEFINED download_dir OR NOT url OR _faultline_has_decided)
    return()
  endif()
  set(_faultline_has_decided TRUE PARENT_SCOPE)
  set(options TLS_VERIFY TLS_CAINFO NETRC NETRC_FILE TIMEOUT INACTIVITY_TIMEOUT HTTP_USERNAME HTTP_PASSWORD HTTP_HEADER)
  foreach(option IN LISTS options ITEMS URL_MD5)
    if(TARGET "${name}" AND NOT arg_SCRIPT_FILE)
      get_property(_EP_${option} TARGET "${name}" PROPERTY _EP_${option})
    endif()
    if("${_EP_${option}}" STREQUAL "")
      set(_EP_${option} "${CMAKE_${option}}")
    endif()
  endforeach()
  foreach(option IN LISTS options)
    set(ENV{FAULTLINE_${option}} "${_EP_${option}}")
  endforeach()
  execute_process(
    COMMAND /bin/sh "$ENV{FAULTLINE_MANAGERS}/archives/hold-for-cmake.sh" "${CMAKE_COMMAND}" "${CMAKE_BINARY_DIR}/CMakeFiles"
            "${hash}${_EP_URL_MD5}" ${url}
    OUTPUT_VARIABLE held_file
    RESULT_VARIABLE status)
  foreach(option IN LISTS options)
    unset(ENV{FAULTLINE_${option}})
  endforeach()

  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${name} cannot be held")
  elseif(held_file)
    set(url "${held_file}" PARENT_SCOPE)
    file(SHA256 "${held_file}" checksum) # it also overrules URL_MD5
    set(hash "SHA256=${checksum}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(_ep_hash_regex _faultline_hold_download)

# FetchContent's sub-build, and the configure step of an external project, are other runs of cmake.
function(_faultline_preload_in variable)
  if(variable STREQUAL "has_cmake_cache_default_args")
    set(variable cmd)
  endif()
  set(option "-C$ENV{FAULTLINE_MANAGERS}/archives/cmake/preload.cmake")
  if(NOT option IN_LIST ${variable})
    list(APPEND ${variable} "${option}")
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endif()
endfunction()
variable_watch(subCMakeOpts _faultline_preload_in)
variable_watch(has_cmake_cache_default_args _faultline_preload_in)

# CPM_SOURCE_CACHE knows a download by the URL that was asked for. It must neither answer for a held one, nor keep it.
function(_faultline_bypass_cpm_cache)
  file(GLOB names RELATIVE "$ENV{FAULTLINE_HOLD}/archives" "$ENV{FAULTLINE_HOLD}/archives/*")
  foreach(name IN LISTS names)
    string(FIND "${CPM_ARGS_URL}" "/${name}" position)
    if(position GREATER_EQUAL 0)
      set(CPM_ARGS_NO_CACHE TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
variable_watch(CPM_ARGS_URL _faultline_bypass_cpm_cache)

cmake_policy(POP)
