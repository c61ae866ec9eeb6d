# libroux.so, with its headers and the files by which pkg-config and CMake find them.
include(CMakePackageConfigHelpers)
set(templates ${CMAKE_CURRENT_LIST_DIR}/library)

# Installed files know one another by relative paths, so that their tree can be moved.
file(RELATIVE_PATH bindir_from_libdir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH includedir_from_libdir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_source_files_properties(engine/api/open.c PROPERTIES
  COMPILE_DEFINITIONS "ROUX_BINDIR_FROM_LIBDIR=\"${bindir_from_libdir}\"")

# The sanitizers' runtimes are linked into each program, which a shared library cannot rely on.
if(ROUX_SANITIZE OR ROUX_SANITIZE_THREADS)
  return()
endif()

# The objects are those of the static library, less the parts that only the program uses.
add_library(roux_shared SHARED
  "$<FILTER:$<TARGET_OBJECTS:libroux>,EXCLUDE,libroux.dir/[./]*engine/(server|schedule)/>")
add_dependencies(roux_shared libroux)
set_target_properties(roux_shared PROPERTIES
  OUTPUT_NAME roux EXPORT_NAME roux LINKER_LANGUAGE C LINK_DEPENDS ${templates}/exports.map
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(roux_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
get_target_property(dependencies libroux LINK_LIBRARIES)
target_link_libraries(roux_shared PRIVATE ${dependencies})
# nodelete: signal handlers and threads' destructors must outlast a dlclose.
target_link_options(roux_shared PRIVATE
  LINKER:--version-script=${templates}/exports.map,--no-undefined,--as-needed,-z,nodelete)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Roux)
install(TARGETS roux_shared EXPORT Roux)
install(DIRECTORY include/roux TYPE INCLUDE)
install(DIRECTORY examples TYPE DOC PATTERN build EXCLUDE)
install(EXPORT Roux NAMESPACE Roux:: FILE roux-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(roux-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_BINARY_DIR}/roux-config-version.cmake DESTINATION ${package_dir})

configure_file(${templates}/roux.pc.in roux.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/roux.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
