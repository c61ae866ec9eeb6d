# What "cmake --install" puts where.
include(GNUInstallDirs)
set(packaging ${CMAKE_CURRENT_LIST_DIR})
set(zsh_dir ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
  set(zsh_dir ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

install(TARGETS roux)
install(FILES sdk/roux_udf.h TYPE INCLUDE)
install(FILES ${packaging}/roux-schedule@.service DESTINATION lib/systemd/system)

# Laid out as in the source, so that the manual's links hold.
install(FILES README.md LICENSE NOTICE.md ${web_notices} TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES tests/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/tests)
# Without what a build of a sample leaves behind, which may be somebody's own data.
install(DIRECTORY datasets TYPE DOC
  REGEX "/(\\.[^/]*|out|logs|events|[^/]*\\.(db|db-wal|db-shm|jsonl|wasm))$" EXCLUDE)

set(man_page ${CMAKE_BINARY_DIR}/roux.1)
add_custom_command(OUTPUT ${man_page}
  COMMAND ${packaging}/man/generate.sh $<TARGET_FILE:roux> ${man_page}
  DEPENDS roux ${packaging}/man/generate.sh ${packaging}/man/command.awk ${packaging}/man/roux.1.in
    ${packaging}/completion/complete.sh
  VERBATIM)
add_custom_target(man ALL DEPENDS ${man_page})
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Each shell's file finds complete.sh two folders up from its own.
install(PROGRAMS ${packaging}/completion/complete.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/roux)
install(FILES ${packaging}/completion/roux.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME roux)
install(FILES ${packaging}/completion/roux.zsh DESTINATION ${zsh_dir} RENAME _roux)
install(FILES ${packaging}/completion/roux.fish
  DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
