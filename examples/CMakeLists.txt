# Builds the examples against an installed Roux:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(roux_examples LANGUAGES C)

find_package(Roux 0.1 REQUIRED)

foreach(name build_flow query_batches connector recipe_type)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE Roux::roux)
endforeach()
