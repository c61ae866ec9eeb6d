# CPack runs this on the staged files, to give them the names and forms that Debian expects.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
file(RENAME ${share}/doc/roux/LICENSE ${share}/doc/roux/copyright)
file(CREATE_LINK copyright ${share}/doc/roux/LICENSE SYMBOLIC)
execute_process(COMMAND gzip -9n ${share}/man/man1/roux.1 COMMAND_ERROR_IS_FATAL ANY)
# Whatever the umask of the one who builds.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
