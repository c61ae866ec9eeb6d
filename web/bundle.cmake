# cmake [-DOUTPUT=FOLDER] -P bundle.cmake
#
# Brings node_modules/ and dist/ up to date, for all build folders at once, and copies the bundles
# to OUTPUT. If it cannot, the copies are left empty, and Roux is built without charts and the web
# app. With no OUTPUT that is an error.
cmake_minimum_required(VERSION 3.20)
set(web ${CMAKE_CURRENT_LIST_DIR})

# Runs the command unless the stamp says that it has run on these inputs. Sets `failure`.
function(refresh stamp)
  cmake_parse_arguments(PARSE_ARGV 1 step "" "" "INPUTS;COMMAND")
  set(wanted "")
  foreach(input IN LISTS step_INPUTS)
    file(SHA256 ${web}/${input} hash)
    string(APPEND wanted "${hash} ${input}\n")
  endforeach()
  if(EXISTS ${stamp})
    file(READ ${stamp} found)
  endif()
  if(failure OR "${found}" STREQUAL wanted)
    return()
  endif()
  file(REMOVE ${stamp})
  execute_process(COMMAND ${step_COMMAND} WORKING_DIRECTORY ${web} TIMEOUT 300
    RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(status EQUAL 0)
    file(WRITE ${stamp} "${wanted}")
  else()
    list(JOIN step_COMMAND " " command)
    set(failure "\"${command}\" failed in web/: ${status}\n${log}" PARENT_SCOPE)
  endif()
endfunction()

execute_process(COMMAND ${CMAKE_COMMAND} -E make_directory ${web}/dist RESULT_VARIABLE status)
if(status EQUAL 0)
  file(LOCK ${web}/dist DIRECTORY)
else()
  set(failure "web/ cannot be written to")
endif()

set(bundles charts.js app.js app.css web-notices.txt)
file(GLOB_RECURSE sources RELATIVE ${web} ${web}/src/*.ts ${web}/src/*.tsx ${web}/src/*.css)
refresh(${web}/node_modules/.stamp INPUTS package-lock.json COMMAND npm ci)
refresh(${web}/dist/.stamp INPUTS package-lock.json bundle.js ${sources} COMMAND node bundle.js)

if(NOT OUTPUT)
  if(failure)
    message(FATAL_ERROR "${failure}")
  endif()
elseif(failure)
  message(NOTICE "Roux is built without the web app and charts, and exports charts as tables. To "
    "have them, install npm and build again.\n${failure}")
  foreach(bundle IN LISTS bundles)
    file(CONFIGURE OUTPUT ${OUTPUT}/${bundle} CONTENT "")
  endforeach()
else()
  foreach(bundle IN LISTS bundles)
    configure_file(${web}/dist/${bundle} ${OUTPUT}/${bundle} COPYONLY)
  endforeach()
endif()
