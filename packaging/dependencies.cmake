# Finds the libraries under any prefix in CMAKE_PREFIX_PATH, and names the package of one that is missing.
foreach(prefix $ENV{CONDA_PREFIX} $ENV{HOMEBREW_PREFIX})
  list(APPEND CMAKE_PREFIX_PATH ${prefix})
endforeach()

function(require found what debian others)
  if(NOT ${found})
    message(FATAL_ERROR "accgen needs ${what}. Install ${debian} on Debian or Ubuntu; elsewhere the package is usually "
                        "called ${others}. If it lies under a prefix of its own, add that to CMAKE_PREFIX_PATH.")
  endif()
endfunction()

# Makes the target dependency::NAME.
function(find_c_library name header debian others)
  find_path(${name}_HEADERS ${header})
  find_library(${name}_LIBRARY ${name})
  require(${name}_HEADERS ${header} ${debian} "${others}")
  require(${name}_LIBRARY lib${name} ${debian} "${others}")
  add_library(dependency::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(dependency::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                                       INTERFACE_INCLUDE_DIRECTORIES ${${name}_HEADERS})
endfunction()

find_package(ZLIB)
require(ZLIB_FOUND zlib zlib1g-dev "zlib or zlib-devel")
# A prefix with a libiconv of its own also has an iconv.h, which hides the C library's.
find_library(SEPARATE_ICONV iconv)
if(SEPARATE_ICONV)
  set(Iconv_IS_BUILT_IN FALSE)
endif()
find_package(Iconv)
require(Iconv_FOUND iconv libc6-dev libiconv)
find_c_library(protobuf-c protobuf-c/protobuf-c.h libprotobuf-c-dev "protobuf-c or protobuf-c-devel")
if(NOT ACCGEN_LIBRARY_ONLY)
  find_c_library(jansson jansson.h libjansson-dev "jansson or jansson-devel")
  find_c_library(csv csv.h libcsv-dev "libcsv or libcsv-devel")
endif()
find_program(PROTOC_C NAMES protoc-c protoc NAMES_PER_DIR)
require(PROTOC_C protoc-c protobuf-c-compiler "protobuf-c or protobuf-c-compiler")
