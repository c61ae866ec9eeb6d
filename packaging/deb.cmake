# The Debian package, which "./dev package" makes. It holds all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb/require_web_app.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb/follow_policy.cmake)
set(CPACK_ROUX_APP_SCRIPT ${app_script})

set(CPACK_PACKAGE_CONTACT "The Roux authors" CACHE STRING "The package's maintainer: NAME <EMAIL>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ETL recipe engine for SQL and Lua")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Roux builds the datasets that a flow.lua describes: what is stale, in order,
saying why. A flow runs on SQLite, PostgreSQL, ODBC databases and Trino.
It has checks, a scheduler, notebooks, an event store and a web app.

This package also holds libroux and its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION database)

set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
# For HTTPS, and for functions in WebAssembly.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, gcc, libc6-dev, wabt (>= 1.0.32)")
# For functions in C, and for ODBC.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, clang, libclang-rt-dev-wasm32, lld, wasi-libc, \
libsqliteodbc, odbc-mariadb, odbc-postgresql")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
