# Builds EmatchPlugin.so for `mlir-opt`, and defines the target ematch::pass to link into a compiler.
cmake_minimum_required(VERSION 3.20)
project(ematch-mlir LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)
if(NOT TARGET ematch::c)
  add_subdirectory(../c c)
endif()

add_library(EmatchPass STATIC src/Pass.cpp)
add_library(ematch::pass ALIAS EmatchPass)
set_target_properties(EmatchPass PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(EmatchPass PUBLIC cxx_std_17)
target_include_directories(EmatchPass PUBLIC include)
target_include_directories(EmatchPass SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(EmatchPass PUBLIC ematch::c)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(EmatchPass PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

# The plugin links no MLIR: it takes that from the program that loads it, so that there is one copy.
add_library(EmatchPlugin MODULE src/Plugin.cpp)
set_target_properties(EmatchPlugin PROPERTIES PREFIX "")
target_link_libraries(EmatchPlugin PRIVATE EmatchPass)
if(APPLE)
  target_link_options(EmatchPlugin PRIVATE LINKER:-undefined,dynamic_lookup)
else()
  # The Rust symbols stay private, so that they cannot clash with another plugin's.
  target_link_options(EmatchPlugin PRIVATE
    LINKER:--gc-sections LINKER:--exclude-libs,$<TARGET_FILE_NAME:ematch::c>)
endif()

add_executable(toy-compiler EXCLUDE_FROM_ALL examples/toy-compiler.cpp)
target_link_libraries(toy-compiler PRIVATE ematch::pass MLIR LLVM)
