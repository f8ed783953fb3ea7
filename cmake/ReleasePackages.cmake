# The packages of scripts/release. Their programs need only glibc, and libibumad to enter the fabric.
install(DIRECTORY "${PROJECT_BINARY_DIR}/licences" DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(CPACK_GENERATOR TGZ DEB RPM)
set(CPACK_PACKAGE_FILE_NAME rdmastat-${PROJECT_VERSION}-linux-${RDMASTAT_RELEASE_ARCH})
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_DESCRIPTION "Shows the traffic and errors of RDMA ports and fabrics, and exports them to Prometheus.")

if(RDMASTAT_RELEASE_ARCH STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
else()
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
endif()
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libibumad3, libibverbs1, procps")  # The unit reloads with kill.

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_ARCHITECTURE ${RDMASTAT_RELEASE_ARCH})
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_PACKAGE_AUTOREQPROV no)
set(CPACK_RPM_PACKAGE_REQUIRES "glibc >= 2.28")
set(CPACK_PACKAGE_RELOCATABLE OFF)  # Under another prefix the units would not find the programs.
# CPack has no variable for Recommends. rpm's own steps would run this machine's strip on another architecture.
set(CPACK_RPM_SPEC_MORE_DEFINE "Recommends: libibumad\nRecommends: libibverbs\n%define __spec_install_post /bin/true\n%define _build_id_links none")
# These belong to other packages, and rpm refuses to share a folder whose mode differs.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    /usr/lib/systemd /usr/lib/systemd/system /usr/lib/udev /usr/lib/udev/rules.d /usr/share/man /usr/share/man/man8
    /usr/share/bash-completion /usr/share/bash-completion/completions)
