# Defines the target ematch::c: the static library, which cargo builds, and its header.
cmake_minimum_required(VERSION 3.20)
project(ematch-c LANGUAGES C)

set(EMATCH_C_LIBRARY "" CACHE FILEPATH "A static library with the functions of ematch.h, built already")

find_package(Threads REQUIRED)
add_library(ematch::c STATIC IMPORTED GLOBAL)
set(library "${EMATCH_C_LIBRARY}")
if(NOT library)
  find_program(CARGO cargo REQUIRED)
  set(target_dir "${CMAKE_CURRENT_BINARY_DIR}/cargo")
  set(library "${target_dir}/release/${CMAKE_STATIC_LIBRARY_PREFIX}ematch_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
  add_custom_target(ematch-c-cargo
    COMMAND "${CARGO}" build --release --locked --package ematch-c --target-dir "${target_dir}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${library}"
    USES_TERMINAL VERBATIM)
  add_dependencies(ematch::c ematch-c-cargo)
endif()
set_target_properties(ematch::c PROPERTIES IMPORTED_LOCATION "${library}")
target_include_directories(ematch::c INTERFACE include)
target_link_libraries(ematch::c INTERFACE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
