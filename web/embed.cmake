# Builds the page's style sheet and chart script into libroux, through engine/notebook/assets.c.
set(page_style ${CMAKE_CURRENT_LIST_DIR}/src/page.css)
set(chart_script ${CMAKE_BINARY_DIR}/charts.js)

# It runs with every build, so that npm is noticed once it is installed.
add_custom_target(web
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${chart_script} -P ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake
  BYPRODUCTS ${chart_script} COMMENT "Checking the chart libraries" VERBATIM)
add_dependencies(libroux web)
set_source_files_properties(engine/notebook/assets.c PROPERTIES
  OBJECT_DEPENDS "${page_style};${chart_script}"
  COMPILE_DEFINITIONS
    "ROUX_PAGE_STYLE_PATH=\"${page_style}\";ROUX_CHART_SCRIPT_PATH=\"${chart_script}\"")
