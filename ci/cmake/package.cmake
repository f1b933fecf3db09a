# What `cmake --install` and CPack deliver: the component `pool`, and `programs` if they are built.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/poolproof)
set(generated ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY core/include/ TYPE INCLUDE COMPONENT pool)
install(TARGETS poolproof_pool EXPORT poolproof INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT poolproof NAMESPACE poolproof:: FILE poolproof-pool.cmake DESTINATION ${package}
  COMPONENT pool)
write_basic_package_version_file(${generated}/poolproof-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
configure_package_config_file(ci/cmake/poolproof-config.cmake.in ${generated}/poolproof-config.cmake
  INSTALL_DESTINATION ${package} NO_SET_AND_CHECK_MACRO)
install(FILES ${generated}/poolproof-config.cmake ${generated}/poolproof-config-version.cmake
  DESTINATION ${package} COMPONENT pool)
install(FILES LICENSE NOTICE TYPE DOC COMPONENT pool)

# The path is relative to the file, so that the installed tree can be moved.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(ci/cmake/poolproof.pc.in ${generated}/poolproof.pc @ONLY)
install(FILES ${generated}/poolproof.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig
  COMPONENT pool)

if(TARGET poolproof::checker)
  include(ci/cmake/checker.cmake)
endif()
if(TARGET poolproof::instrumented)
  poolproof_install_instrumented(${package} ${generated})
endif()

# The programs look for their data in ../share/poolproof.
if(POOLPROOF_TOOLS)
  install(TARGETS pool-check pool-prove COMPONENT programs)
  install(DIRECTORY models/catalog DESTINATION share/poolproof COMPONENT programs)
  install(DIRECTORY proofs/conformance/scenarios/ DESTINATION share/poolproof/conformance
    COMPONENT programs)
endif()
if(TARGET pool-stress)
  install(TARGETS pool-stress pool-stress-jvm COMPONENT programs)
  install(FILES stress/bench/JdkPeer.java DESTINATION share/poolproof COMPONENT programs)
  install(DIRECTORY stress/jvm/driver/ DESTINATION share/poolproof/jvm COMPONENT programs)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_IGNORE_FILES [[/\.git/]] ${PROJECT_BINARY_DIR}/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
