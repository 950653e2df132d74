cmake_minimum_required(VERSION 3.18)
project(accgen VERSION 0.4.0 LANGUAGES C)

option(ACCGEN_TESTS "Build the tests and examples" OFF)
option(ACCGEN_LIBRARY_ONLY "Build only a static library, which needs protobuf-c beside it" OFF)
option(ACCGEN_STRICT "Make warnings errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# The compiler may not fuse on its own: a kernel value must have the same bits wherever it is computed.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wvla
                    -Wno-missing-field-initializers $<$<BOOL:${ACCGEN_STRICT}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
find_package(Threads REQUIRED)

if(WIN32)
  set(other_system posix)
  set(platform_folder windows/)
  # GCC would check formats against the older runtime's printf, and mingw-w64's isnan and isfinite set off the other.
  add_compile_options(-Wno-format -Wno-float-conversion)
  # mingw-w64's own printf and strtod share one lock among all threads.
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=0)
else()
  set(other_system windows)
endif()

# The numerical core needs only libc, so its tests can be cross-compiled and run under emulation.
file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/data/*.c src/kernel/*.c src/solver/*.c)
list(FILTER core_sources EXCLUDE REGEX "system_${other_system}.c$")
set(simd src/kernel/simd)
list(APPEND core_sources ${simd}/dispatch.c ${simd}/portable.c)
# Under ASan the vector loops keep their checks of bounds and arithmetic. Checks of each pointer and scope would keep
# their sums out of registers, and make both the build and the tests several times slower.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=address")
  set(vector_options -O2 -fno-sanitize=null,alignment,pointer-overflow,object-size -fno-sanitize-address-use-after-scope)
endif()
set_source_files_properties(${simd}/portable.c PROPERTIES COMPILE_OPTIONS "${vector_options}")
function(add_vector_code file)
  set(core_sources ${core_sources} ${simd}/${file} PARENT_SCOPE)
  set_source_files_properties(${simd}/${file} PROPERTIES COMPILE_OPTIONS "${ARGN};${vector_options}")
endfunction()
# The compiler is asked, as dispatch.c does: systems have many names for one processor.
include(CheckCSourceCompiles)
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" IS_X86_64)
check_symbol_exists(__aarch64__ "" IS_AARCH64)
if(IS_X86_64)
  add_vector_code(avx2.c -mavx2 -mfma)
  add_vector_code(avx2_bytes.c -mavx2 -mfma)
  # A compiler that can test for it can also write it.
  check_c_source_compiles("int main(void) { return __builtin_cpu_supports(\"avxvnni\"); }" KNOWS_AVX_VNNI)
  if(KNOWS_AVX_VNNI)
    add_vector_code(avx_vnni_bytes.c -mavx2 -mfma -mavxvnni)
    set_source_files_properties(${simd}/dispatch.c PROPERTIES COMPILE_DEFINITIONS HAS_AVX_VNNI)
  endif()
  add_vector_code(avx512.c -mavx512f)
  add_vector_code(avx512bw_bytes.c -mavx512f -mavx512bw)
  add_vector_code(avx512_bytes.c -mavx512f -mavx512bw -mavx512vnni)
elseif(IS_AARCH64)
  add_vector_code(neon.c)
  add_vector_code(neon_bytes.c -march=armv8.2-a+dotprod)
endif()
add_library(core OBJECT ${core_sources})
target_include_directories(core PUBLIC include src)
target_link_libraries(core PUBLIC Threads::Threads m)

if(NOT ACCGEN_CORE_ONLY)
  include(packaging/${platform_folder}dependencies.cmake)
  file(GLOB_RECURSE upper_sources CONFIGURE_DEPENDS src/*.c)
  list(FILTER upper_sources EXCLUDE REGEX "/src/(base|data|kernel|solver)/[a-z0-9_/]*\\.c$")
  
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  # At configuration, so that the linters find the header too.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/export/onnx.proto)
  if(${PROJECT_SOURCE_DIR}/src/export/onnx.proto IS_NEWER_THAN ${generated}/onnx.pb-c.c)
    get_filename_component(plugins ${PROTOC_C} DIRECTORY)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env "PATH=${plugins}:$ENV{PATH}" ${PROTOC_C} --c_out=${generated} onnx.proto
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src/export)
    if(NOT EXISTS ${generated}/onnx.pb-c.c)
      require(FALSE "protoc's plugin for C" protobuf-c-compiler protobuf-c)
    endif()
  endif()
  add_library(upper OBJECT ${upper_sources} ${generated}/onnx.pb-c.c)
  target_include_directories(upper SYSTEM PRIVATE ${generated})
  target_compile_definitions(upper PRIVATE ACCGEN_VERSION="${PROJECT_VERSION}" ACCGEN_EXPORTS)
  target_link_libraries(upper PUBLIC core ZLIB::ZLIB Iconv::Iconv dependency::protobuf-c)
  set(objects $<TARGET_OBJECTS:core> $<TARGET_OBJECTS:upper>)
  if(ACCGEN_LIBRARY_ONLY)
    add_library(accgen STATIC ${objects})
    target_link_libraries(accgen PRIVATE upper)
    file(WRITE ${PROJECT_BINARY_DIR}/dependencies "${protobuf-c_LIBRARY};${ZLIB_LIBRARIES};${Iconv_LIBRARIES}")
    return()
  endif()

  add_library(accgen_shared SHARED ${objects})
  set_target_properties(accgen_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

  target_link_libraries(accgen_shared PRIVATE dependency::protobuf-c)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_link_options(accgen_shared PRIVATE LINKER:--exclude-libs,ALL) # a static dependency's names stay inside
  endif()

  # Where the tools allow, one object whose internal names are local, so that they cannot clash with a program's own. It
  # takes in protobuf-c, so that a program needs only zlib beside it.
  get_filename_component(protobuf_folder "${protobuf-c_LIBRARY}" DIRECTORY)
  set(static_protobuf ${protobuf_folder}/libprotobuf-c.a)
  if(CMAKE_OBJCOPY AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    if(NOT EXISTS ${static_protobuf})
      unset(static_protobuf)
    endif()
    add_custom_command(OUTPUT accgen.o DEPENDS core upper ${objects} COMMAND_EXPAND_LISTS VERBATIM
                       COMMAND ${CMAKE_LINKER} -r -o accgen.o "${objects}" ${static_protobuf}
                       COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=accgen_* accgen.o)
    add_library(accgen_static STATIC accgen.o)
  else()
    unset(static_protobuf)
    add_library(accgen_static STATIC ${objects})
  endif()
  if(NOT static_protobuf)
    target_link_libraries(accgen_static PRIVATE $<IF:$<BOOL:${WIN32}>,protobuf-c,${protobuf-c_LIBRARY}>)
  endif()

  foreach(library accgen_shared accgen_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME accgen LINKER_LANGUAGE C)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE ZLIB::ZLIB Iconv::Iconv Threads::Threads m)
  endforeach()

  
  file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
  list(FILTER cli_sources EXCLUDE REGEX "/(main|system_${other_system}).c$")
  add_library(commands STATIC ${cli_sources})
  target_include_directories(commands PUBLIC include cli)
  target_link_libraries(commands PUBLIC dependency::jansson dependency::csv m)
  add_executable(accgen cli/main.c)
  target_link_libraries(accgen PRIVATE commands accgen_static)
  if(WIN32)
    target_sources(accgen PRIVATE packaging/windows/accgen.rc)
    # A program gets an import library too, which would overwrite the DLL's.
    set_target_properties(accgen PROPERTIES ARCHIVE_OUTPUT_NAME accgen-command)
  else()
    include(packaging/install.cmake)
  endif()
endif()

if(ACCGEN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
