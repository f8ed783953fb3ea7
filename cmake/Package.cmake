file(GLOB manuals CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/man/*.8")
install(FILES ${manuals} DESTINATION "${CMAKE_INSTALL_MANDIR}/man8")
install(FILES bash-completion/rdmastat DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# systemd and udev look in lib, never in lib64.
file(GLOB units CONFIGURE_DEPENDS deploy/*.service)
file(GLOB udev_rules CONFIGURE_DEPENDS deploy/*.rules)
if(NOT RDMASTAT_EXPORTER)
  list(FILTER units EXCLUDE REGEX "/rdmastat-exporter[^/]*$")
endif()
install(FILES ${units} DESTINATION lib/systemd/system)
install(FILES ${udev_rules} DESTINATION lib/udev/rules.d)

# Root runs Slurm's hooks, so no mode may come from the builder's umask.
install(DIRECTORY deploy/ DESTINATION "${CMAKE_INSTALL_DATADIR}/rdmastat"
        PATTERN *.service EXCLUDE
        PATTERN *.rules EXCLUDE
        REGEX "/slurm/[^./]+$" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rdmastat maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
if(RDMASTAT_RELEASE_ARCH)
  include(cmake/ReleasePackages.cmake)
else()
  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libibumad3)  # It is loaded late, so dpkg-shlibdeps does not see it.
endif()
include(CPack)
