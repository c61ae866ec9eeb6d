# CPack runs this first. A build goes on without npm, but a package must be whole.
file(SIZE ${CPACK_ROUX_APP_SCRIPT} n_bytes)
if(n_bytes EQUAL 0)
  message(FATAL_ERROR "Roux was built without the web app, so no package is made. "
    "Install npm and build again.")
endif()
