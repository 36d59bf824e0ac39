# CPack runs this on the .deb's files. Debian's policy wants a changelog, and compressed documents.
set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
set(changelog "${share}/doc/ib-detect/changelog")
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE "${changelog}" "ib-detect (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * NEWS.gz in this folder lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}
")
file(COPY_FILE "${CMAKE_CURRENT_LIST_DIR}/../CHANGELOG.md" "${share}/doc/ib-detect/NEWS")
file(GLOB documents "${share}/man/man1/*" "${share}/doc/ib-detect/*")
file(CHMOD ${documents} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip -9n ${documents} COMMAND_ERROR_IS_FATAL ANY)
