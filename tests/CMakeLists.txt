file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC libroux)

# Each *_test.c is a program of its own.
file(GLOB test_sources CONFIGURE_DEPENDS unit/*_test.c connectors/*_test.c)
foreach(source IN LISTS test_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
endforeach()
# It listens in on these, to learn the program's own tables of options and names.
target_link_options(annotations_test PRIVATE
  LINKER:--wrap=roux_options_check,--wrap=roux_error_suggest)

add_executable(udf_rate EXCLUDE_FROM_ALL bench/udf_rate.c)
target_link_libraries(udf_rate PRIVATE libroux)

# The suite "install" builds these against the installed library. Here they get flags for lint.
file(GLOB embedder_sources CONFIGURE_DEPENDS ../examples/*.c install/*.c)
add_library(embedders OBJECT EXCLUDE_FROM_ALL ${embedder_sources})
target_include_directories(embedders PRIVATE ../include)

add_subdirectory(fuzz)
