# Builds web/ into libroux, through engine/notebook/assets.c and engine/server/assets.c.
set(page_style ${CMAKE_CURRENT_LIST_DIR}/src/page.css)
set(chart_script ${CMAKE_BINARY_DIR}/charts.js)
set(app_page ${CMAKE_CURRENT_LIST_DIR}/src/app/index.html)
set(app_script ${CMAKE_BINARY_DIR}/app.js)
set(app_style ${CMAKE_BINARY_DIR}/app.css)
set(web_notices ${CMAKE_BINARY_DIR}/web-notices.txt)

# It runs with every build, so that npm is noticed once it is installed.
add_custom_target(web
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_BINARY_DIR} -P ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake
  BYPRODUCTS ${chart_script} ${app_script} ${app_style} ${web_notices}
  COMMENT "Checking web/" VERBATIM)
add_dependencies(libroux web)
set_source_files_properties(engine/notebook/assets.c PROPERTIES
  OBJECT_DEPENDS "${page_style};${chart_script}"
  COMPILE_DEFINITIONS
    "ROUX_PAGE_STYLE_PATH=\"${page_style}\";ROUX_CHART_SCRIPT_PATH=\"${chart_script}\"")
set(app_paths ROUX_APP_PAGE_PATH="${app_page}" ROUX_APP_SCRIPT_PATH="${app_script}"
  ROUX_APP_STYLE_PATH="${app_style}")
set_source_files_properties(engine/server/assets.c PROPERTIES
  OBJECT_DEPENDS "${app_page};${app_script};${app_style}" COMPILE_DEFINITIONS "${app_paths}")
