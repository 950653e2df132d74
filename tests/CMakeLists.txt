include_directories(support)
add_library(problems OBJECT support/problems.c)
target_link_libraries(problems PUBLIC core)

# Without cmocka, so that it can be cross-compiled.
add_executable(test_vector_paths kernel/test_vector_paths.c)
target_link_libraries(test_vector_paths PRIVATE problems core)
add_test(NAME vector_paths COMMAND test_vector_paths)
if(ACCGEN_CORE_ONLY)
  return()
endif()

if(WIN32)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}) # beside the library
else()
  find_c_library(cmocka cmocka.h libcmocka-dev "cmocka or libcmocka-devel")
  set(linux_tests base/test_cpus.c) # of control groups
endif()
set(CMOCKA dependency::cmocka)
foreach(file ${linux_tests} base/test_ranking.c kernel/test_lines.c solver/test_solver.c learn/test_gradients.c
             unlabelled/test_least_variance.c)
  string(REGEX REPLACE ".*test_(.*)\\.c" "\\1" name ${file})
  add_executable(test_${name} ${file})
  target_link_libraries(test_${name} PRIVATE problems core upper ${CMOCKA})
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

# These two see only the public header and the shared library.
add_executable(test_api api/test_api.c)
target_link_libraries(test_api PRIVATE accgen_shared ${CMOCKA} Threads::Threads m)
check_symbol_exists(__GLIBC__ stdio.h HAS_GLIBC)
if(HAS_GLIBC)
  add_custom_command(TARGET test_api POST_BUILD COMMAND localedef -i de_DE -f ISO-8859-1 ./decimal_comma)
endif()
add_test(NAME api COMMAND test_api)
set_tests_properties(api PROPERTIES ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

add_executable(example_transfer ../examples/transfer.c)
target_link_libraries(example_transfer PRIVATE accgen_shared)
add_test(NAME example COMMAND example_transfer)
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "is class 1\n.*is class 2\n")

find_library(STATIC_ZLIB libz.a)
if(STATIC_ZLIB AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  add_executable(test_memory api/test_memory.c ${objects})
  target_include_directories(test_memory PRIVATE ../include)
  target_link_libraries(test_memory PRIVATE ${CMOCKA} ${STATIC_ZLIB} Iconv::Iconv dependency::protobuf-c Threads::Threads m)
  target_link_options(test_memory PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=free)
  add_test(NAME memory COMMAND test_memory)
endif()

# Needs clang: see `make fuzz`.
add_executable(fuzz EXCLUDE_FROM_ALL fuzz/fuzz.c)
set_target_properties(fuzz PROPERTIES OUTPUT_NAME fuzzer)
target_link_libraries(fuzz PRIVATE commands core upper)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
