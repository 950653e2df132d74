# Builds the dependencies that Debian lacks for Windows, from what fetch-sources has unpacked.
set(sources ${PROJECT_BINARY_DIR}/sources)
set(here ${CMAKE_CURRENT_LIST_DIR})
enable_language(RC)

function(build_dependency name kind headers)
  add_library(${name} ${kind} ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${headers})
  target_compile_options(${name} PRIVATE -w)
  add_library(dependency::${name} ALIAS ${name})
endfunction()

build_dependency(protobuf-c STATIC ${sources}/protobuf-c ${sources}/protobuf-c/protobuf-c/protobuf-c.c)
# It is under the LGPL, so it stays a file that users can replace.
build_dependency(csv SHARED ${sources}/libcsv ${sources}/libcsv/libcsv.c)

# Windows' heap gives each large block back at once, and the next pair of classes would fault its pages in again.
build_dependency(mimalloc STATIC ${sources}/mimalloc/include ${sources}/mimalloc/src/static.c)
target_link_libraries(mimalloc PRIVATE psapi bcrypt)
target_link_libraries(core PUBLIC mimalloc)
set_source_files_properties(src/base/arena.c PROPERTIES COMPILE_DEFINITIONS "malloc=mi_malloc;calloc=mi_calloc;free=mi_free")

set(CMAKE_POLICY_DEFAULT_CMP0063 NEW) # of symbols' visibility
set(JANSSON_BUILD_DOCS OFF CACHE BOOL "")
set(JANSSON_EXAMPLES OFF CACHE BOOL "")
set(JANSSON_WITHOUT_TESTS ON CACHE BOOL "")
add_subdirectory(${sources}/jansson jansson EXCLUDE_FROM_ALL)
target_compile_options(jansson PRIVATE -w)
target_include_directories(jansson SYSTEM INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/jansson/include>)
add_library(dependency::jansson ALIAS jansson)

build_dependency(cmocka "STATIC;EXCLUDE_FROM_ALL" ${sources}/cmocka/include ${sources}/cmocka/src/cmocka.c)
target_compile_definitions(cmocka PRIVATE HAVE_MALLOC_H HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_VSNPRINTF HAVE_SNPRINTF)

find_library(ZLIB_LIBRARY libz.a REQUIRED)
find_package(ZLIB REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)

add_library(missing_libc STATIC ${here}/libc/missing.c ${here}/libc/iconv.c)
target_include_directories(missing_libc PUBLIC ${here}/libc)
target_compile_options(missing_libc INTERFACE -include ${here}/libc/missing.h)
add_library(Iconv::Iconv ALIAS missing_libc)

execute_process(COMMAND ${CMAKE_DLLTOOL} --input-def ${here}/libc/math.def --output-lib ${PROJECT_BINARY_DIR}/libmath.a)
target_link_libraries(missing_libc INTERFACE mimalloc ${PROJECT_BINARY_DIR}/libmath.a)
