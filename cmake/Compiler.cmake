if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_DEBUG "-g1")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a file's time goes to the standard headers, so a folder's files are compiled together. A name in an
# anonymous namespace must therefore be unique in its folder. -DCMAKE_UNITY_BUILD=OFF suits an editor's index.
option(CMAKE_UNITY_BUILD "Compile the files of each folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wformat=2
                    -Wimplicit-fallthrough -Woverloaded-virtual)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlapping copies in correct std::string code (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(RDMASTAT_WERROR)
  add_compile_options(-Werror)
endif()

add_compile_options(-fstack-protector-strong -ffunction-sections -fdata-sections)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(LINKER:--gc-sections,--as-needed,-z,relro)

if(RDMASTAT_SANITIZE)
  add_compile_options(-fsanitize=${RDMASTAT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RDMASTAT_SANITIZE})
  # Checking each pointer takes a third of the compiler's time, and adds little to ASan where no bytes are cast.
  if(RDMASTAT_SANITIZE MATCHES address)
    set(casts_bytes "$<IN_LIST:$<TARGET_PROPERTY:NAME>,rdmastat_base$<SEMICOLON>rdmastat_mad$<SEMICOLON>rdmastat_netlink>")
    add_compile_options("$<$<NOT:${casts_bytes}>:-fno-sanitize=alignment,null,object-size,pointer-overflow,vptr>")
  endif()
endif()

# rdmastat_dependency(TARGET MODULE): a pkg-config module. Each shared library slows the start of every
# command, so with RDMASTAT_STATIC_RUNTIME an archive is taken where the system has one.
function(rdmastat_dependency target module)
  pkg_check_modules(${target} REQUIRED ${module})
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${${target}_INCLUDE_DIRS})
  foreach(name IN LISTS ${target}_LIBRARIES)
    set(names ${name})
    if(RDMASTAT_STATIC_RUNTIME)
      list(PREPEND names lib${name}.a)
    endif()
    unset(path)
    find_library(path NAMES ${names} HINTS ${${target}_LIBRARY_DIRS} REQUIRED NO_CACHE)
    target_link_libraries(${target} INTERFACE "${path}")
  endforeach()
endfunction()

# rdmastat_unlink_tables(TARGET): leaves the pointers in the constant tables of that dependency's archive null, so that no
# start relocates them. It takes GNU's objcopy, which CMake chooses along with GCC.
function(rdmastat_unlink_tables target)
  get_target_property(archive ${target} INTERFACE_LINK_LIBRARIES)
  list(POP_FRONT archive first)
  if(first MATCHES "\\.a$" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(copy "${PROJECT_BINARY_DIR}/lib${target}.a")
    execute_process(COMMAND "${CMAKE_OBJCOPY}" --remove-relocations=.data.rel.ro* "${first}" "${copy}"
                    COMMAND_ERROR_IS_FATAL ANY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${first}")
    set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES "${copy}" ${archive})
  endif()
endfunction()

# rdmastat_library(NAME LIBRARY...): the sources in and below this folder as the library rdmastat_NAME.
function(rdmastat_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rdmastat_${name} STATIC ${sources})
  target_include_directories(rdmastat_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(rdmastat_${name} PUBLIC ${ARGN})
endfunction()
