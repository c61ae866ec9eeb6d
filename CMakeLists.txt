cmake_minimum_required(VERSION 3.20)
project(roux VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()

option(ROUX_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ROUX_SANITIZE_THREADS "Build with ThreadSanitizer instead" OFF)
option(ROUX_FUZZ "With Clang and ROUX_SANITIZE, build the fuzz targets for libFuzzer" OFF)
option(ROUX_TESTS "Build the test programs" ON)
option(ROUX_THROWAWAY "Build sooner from nothing, at the expense of debuggers and ccache" OFF)

add_compile_options(-Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
add_compile_definitions(_GNU_SOURCE ROUX_VERSION="${PROJECT_VERSION}")
if(ROUX_SANITIZE)
  # Instrumented code compiles sooner at -O1, and its stack traces keep more frames.
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  # The tests start thousands of processes, and these have less to relocate and to scan for leaks.
  add_link_options(-no-pie "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
elseif(ROUX_SANITIZE_THREADS)
  add_compile_options(-O1 -g1 -fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()
if(ROUX_FUZZ)
  # Warnings are left to the other builds, as Clang has some that do not suit this code.
  add_compile_options(-fsanitize=fuzzer-no-link -w)
endif()
if(ROUX_THROWAWAY)
  # A file with flags of its own may have to do without the precompiled header.
  add_compile_options(-g1 -Wno-error=invalid-pch)
  find_program(GOLD ld.gold)
  if(GOLD)
    add_link_options(-fuse-ld=gold)
  endif()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
  glib-2.0 jansson lua5.4 sqlite3 libcmark-gfm libcurl liblz4 libmicrohttpd libpq libpcre2-8
  libseccomp libsodium libxxhash odbc odbcinst yajl zlib)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB library_sources CONFIGURE_DEPENDS engine/*/*.c engine/eventstore/*/*.c
  engine/udf/*/*.c engine/server/*/*.c connectors/*/*.c recipes/*/*.c)
file(GLOB program_sources CONFIGURE_DEPENDS engine/cli/*.c)
list(REMOVE_ITEM library_sources ${program_sources})

# Loops over a chunk of events are written for the compiler to vectorise.
file(GLOB vector_sources CONFIGURE_DEPENDS engine/eventstore/*/*kernels.c)
if(vector_sources AND NOT ROUX_SANITIZE AND NOT ROUX_SANITIZE_THREADS)
  set_source_files_properties(${vector_sources} PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
endif()

add_library(libroux STATIC ${library_sources})
set_target_properties(libroux PROPERTIES
  OUTPUT_NAME roux POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(libroux PUBLIC include engine .)
target_link_libraries(libroux PUBLIC PkgConfig::LIBS ${CSV_LIBRARY} Threads::Threads m
  ${CMAKE_DL_LIBS})

# embed(SOURCE PATTERN...): for a source that builds those files into the program.
function(embed source)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${source} PROPERTIES
    OBJECT_DEPENDS "${files}" COMPILE_DEFINITIONS "ROUX_SOURCE_DIR=\"${CMAKE_SOURCE_DIR}\"")
endfunction()
embed(engine/udf/wasm/texts.c sdk/*.h engine/udf/wasm/guest/*.h)
embed(engine/cli/editor.c sdk/lua/*)
embed(engine/server/openapi.c engine/server/api/*.json)

include(web/embed.cmake)

add_executable(roux ${program_sources})
# Whole, so that two functions of one name are an error and not a matter of chance.
target_link_libraries(roux PRIVATE -Wl,--whole-archive libroux -Wl,--no-whole-archive PkgConfig::EDIT)

if(ROUX_THROWAWAY)
  target_precompile_headers(libroux PRIVATE <glib.h> <jansson.h>)
  target_precompile_headers(roux PRIVATE <glib.h> <jansson.h>)
endif()

include(packaging/install.cmake)
include(packaging/library.cmake)
include(packaging/deb.cmake)

if(ROUX_TESTS)
  add_subdirectory(tests)
endif()
