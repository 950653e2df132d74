cmake_minimum_required(VERSION 3.18)
project(accgen VERSION 0.1.0 LANGUAGES C)

option(ACCGEN_TESTS "Build the tests and examples" OFF)
option(ACCGEN_STRICT "Make warnings errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The compiler may not fuse on its own: a kernel value must have the same bits wherever it is computed.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${ACCGEN_STRICT}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
find_package(Threads REQUIRED)

# The numerical core needs only libc, so its tests can be cross-compiled and run under emulation.
file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/data/*.c src/kernel/*.c src/solver/*.c)
set(simd src/kernel/simd)
list(APPEND core_sources ${simd}/dispatch.c ${simd}/portable.c)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND core_sources ${simd}/avx2.c ${simd}/avx512.c)
  set_source_files_properties(${simd}/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(${simd}/avx512.c PROPERTIES COMPILE_OPTIONS "-mavx512f")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND core_sources ${simd}/neon.c)
endif()
add_library(core OBJECT ${core_sources})
target_include_directories(core PUBLIC include src)
target_link_libraries(core PUBLIC Threads::Threads m)

if(NOT ACCGEN_CORE_ONLY)
  find_package(ZLIB REQUIRED)
  file(GLOB_RECURSE upper_sources CONFIGURE_DEPENDS src/*.c)
  list(FILTER upper_sources EXCLUDE REGEX "/src/(base|data|kernel|solver)/[a-z0-9_/]*\\.c$")
  find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)
  find_library(PROTOBUF_C protobuf-c REQUIRED)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  # At configuration, so that the linters find the header too.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/export/onnx.proto)
  if(${PROJECT_SOURCE_DIR}/src/export/onnx.proto IS_NEWER_THAN ${generated}/onnx.pb-c.c)
    execute_process(COMMAND ${PROTOC_C} --c_out=${generated} onnx.proto WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src/export)
  endif()
  add_library(upper OBJECT ${upper_sources} ${generated}/onnx.pb-c.c)
  target_include_directories(upper SYSTEM PRIVATE ${generated})
  target_compile_definitions(upper PRIVATE ACCGEN_VERSION="${PROJECT_VERSION}")
  target_link_libraries(upper PUBLIC core ZLIB::ZLIB ${PROTOBUF_C})
  set(objects $<TARGET_OBJECTS:core> $<TARGET_OBJECTS:upper>)

  add_library(accgen_shared SHARED ${objects})
  set_target_properties(accgen_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

  target_link_libraries(accgen_shared PRIVATE ${PROTOBUF_C})

  # One object whose internal names are local, so that they cannot clash with a program's own. It takes in protobuf-c,
  # so that a program needs only zlib beside it.
  find_library(STATIC_PROTOBUF_C libprotobuf-c.a REQUIRED)
  add_custom_command(OUTPUT accgen.o DEPENDS core upper ${objects} COMMAND_EXPAND_LISTS VERBATIM
                     COMMAND ${CMAKE_LINKER} -r -o accgen.o "${objects}" ${STATIC_PROTOBUF_C}
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=accgen_* accgen.o)
  add_library(accgen_static STATIC accgen.o)

  foreach(library accgen_shared accgen_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME accgen LINKER_LANGUAGE C)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE ZLIB::ZLIB Threads::Threads m)
  endforeach()

  # A wheel cannot ask for system packages, so its command takes these two in.
  if(SKBUILD)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a ${CMAKE_FIND_LIBRARY_SUFFIXES})
  endif()
  find_library(JANSSON jansson REQUIRED)
  find_library(CSV csv REQUIRED)
  file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
  list(FILTER cli_sources EXCLUDE REGEX "/main.c$")
  add_library(commands STATIC ${cli_sources})
  target_include_directories(commands PUBLIC include cli)
  target_link_libraries(commands PRIVATE ${JANSSON} ${CSV} m)
  add_executable(accgen cli/main.c)
  target_link_libraries(accgen PRIVATE commands accgen_static)
  foreach(command train predict scale)
    add_custom_command(TARGET accgen POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink accgen accgen-${command})
  endforeach()
  include(packaging/install.cmake)
endif()

if(ACCGEN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
