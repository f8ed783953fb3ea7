file(GLOB manuals CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/man/*.8")
install(FILES ${manuals} DESTINATION "${CMAKE_INSTALL_MANDIR}/man8")
install(FILES bash-completion/rdmastat DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DOCDIR}")

# systemd and udev look in lib, never in lib64.
install(FILES deploy/rdmastat-optional-counters@.service DESTINATION lib/systemd/system)
install(FILES deploy/90-rdmastat.rules DESTINATION lib/udev/rules.d)
install(FILES deploy/optional-counters DESTINATION "${CMAKE_INSTALL_DATADIR}/rdmastat")
# Root runs these, so their modes must not come from the builder's umask.
file(GLOB slurm_parts CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/deploy/slurm/*.*")
install(FILES ${slurm_parts} DESTINATION "${CMAKE_INSTALL_DATADIR}/rdmastat/slurm")
install(PROGRAMS deploy/slurm/prolog deploy/slurm/epilog deploy/slurm/health-check
        DESTINATION "${CMAKE_INSTALL_DATADIR}/rdmastat/slurm")
if(RDMASTAT_EXPORTER)
  install(FILES deploy/rdmastat-exporter.service DESTINATION lib/systemd/system)
  install(FILES deploy/alerts.yml deploy/dashboard.json deploy/fabric.conf DESTINATION "${CMAKE_INSTALL_DATADIR}/rdmastat")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rdmastat maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libibumad3)  # It is loaded late, so dpkg-shlibdeps does not see it.
include(CPack)
