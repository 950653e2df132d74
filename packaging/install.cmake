# What a wheel, `cmake --install` and CPack get. And build/python, from which the tests import the package.
if(SKBUILD)
  install(FILES $<TARGET_FILE:accgen_shared> DESTINATION accgen RENAME libaccgen.so)
  foreach(name accgen accgen-train accgen-predict accgen-scale) # a wheel holds no links
    install(PROGRAMS $<TARGET_FILE:accgen> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${name})
  endforeach()
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/accgen/*.py)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/accgen)
foreach(file ${modules} ${PROJECT_BINARY_DIR}/libaccgen.so)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/python/accgen/${name} SYMBOLIC)
endforeach()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})
set_target_properties(accgen_shared PROPERTIES EXPORT_NAME accgen)
install(TARGETS accgen)
install(TARGETS accgen_shared accgen_static EXPORT accgen INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_BINARY_DIR}/accgen-train ${PROJECT_BINARY_DIR}/accgen-predict ${PROJECT_BINARY_DIR}/accgen-scale
        TYPE BIN)
install(FILES ${PROJECT_SOURCE_DIR}/include/accgen.h TYPE INCLUDE)
install(FILES ${here}/accgen.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${here}/accgen.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME accgen)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)

# The prefix is found from the file's own place, so that `cmake --install --prefix` works.
file(RELATIVE_PATH up_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(${here}/accgen.pc.in accgen.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/accgen.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
write_basic_package_version_file(accgen-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT accgen NAMESPACE accgen:: FILE accgen-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/accgen)
install(FILES ${here}/accgen-config.cmake ${PROJECT_BINARY_DIR}/accgen-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/accgen)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The accgen developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fast support vector classifiers that learn from earlier models")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
