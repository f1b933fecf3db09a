# Installs poolproof::checker and poolproof::catalog, beside the pool's package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/poolproof)
string(REGEX MATCH "^[0-9]+" fmt_major ${fmt_VERSION})
configure_package_config_file(poolproof-checker.cmake.in poolproof-checker.cmake
  INSTALL_DESTINATION ${package} NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO
  PATH_VARS CMAKE_INSTALL_LIBDIR)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/poolproof-checker.cmake DESTINATION ${package}
  COMPONENT checker)
install(DIRECTORY include/ ../checker/include/ TYPE INCLUDE COMPONENT checker)

set(archives poolproof_testkit poolproof_checker poolproof_support)
if(POOLPROOF_TOOLS)
  list(APPEND archives poolproof_black_box poolproof_invent poolproof_player poolproof_scenario)
  install(DIRECTORY ../catalog DESTINATION share/poolproof COMPONENT checker)
endif()
install(TARGETS ${archives} ARCHIVE COMPONENT checker)
