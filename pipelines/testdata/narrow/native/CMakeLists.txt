cmake_minimum_required(VERSION 3.21)
project(native NONE)
enable_testing()

# The gtest program is compiled once, for all builds.
add_test(NAME unit.all COMMAND ${CMAKE_SOURCE_DIR}/cases)

add_test(NAME copy COMMAND sh ${CMAKE_SOURCE_DIR}/note.sh copy)
add_test(NAME copy-more COMMAND sh ${CMAKE_SOURCE_DIR}/note.sh copy-more)
add_test(NAME [=[it's"$(exit)"(a|b)+[é]*x]=] COMMAND sh ${CMAKE_SOURCE_DIR}/note.sh awkward)
add_test(NAME "two words" COMMAND sh ${CMAKE_SOURCE_DIR}/note.sh spaced)

add_test(NAME start COMMAND sh -c [[echo start >>"$RAN"]])
add_test(NAME query COMMAND sh ${CMAKE_SOURCE_DIR}/note.sh query)
set_tests_properties(start PROPERTIES FIXTURES_SETUP server)
set_tests_properties(query PROPERTIES FIXTURES_REQUIRED server)
