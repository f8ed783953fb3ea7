rdmastat_library(output rdmastat_fabric ncurses)

# The report's page is built in, so that the program needs no files of its own.
foreach(name page.html page.css elements.js frame.js tables.js model.js search.js layout.js map.js
             fabric_page.js timeline.js heat.js incident_page.js page.js)
  string(MAKE_C_IDENTIFIER ${name} variable)
  file(READ page/${name} ${variable})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
endforeach()
set(page_sources "${CMAKE_CURRENT_BINARY_DIR}/page_sources.cpp")
configure_file(page/sources.cpp.in "${page_sources}" @ONLY)
target_sources(rdmastat_output PRIVATE "${page_sources}")
set_source_files_properties("${page_sources}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
