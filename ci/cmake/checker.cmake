# The component `checker`: poolproof::checker and poolproof::catalog, beside the pool's package.
find_package(fmt REQUIRED)
string(REGEX MATCH "^[0-9]+" fmt_major ${fmt_VERSION})
configure_package_config_file(ci/cmake/poolproof-checker.cmake.in
  ${generated}/poolproof-checker.cmake INSTALL_DESTINATION ${package}
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES ${generated}/poolproof-checker.cmake DESTINATION ${package} COMPONENT checker)

function(poolproof_export name)
  list(TRANSFORM ARGN PREPEND poolproof_ OUTPUT_VARIABLE targets)
  install(TARGETS ${targets} EXPORT ${name} ARCHIVE COMPONENT checker)
  install(EXPORT ${name} NAMESPACE poolproof:: FILE poolproof-${name}-targets.cmake
    DESTINATION ${package} COMPONENT checker)
endfunction()

poolproof_export(checker support engine counterexample types testkit)
install(DIRECTORY models/engine/include/ models/frontends/types/include/
  models/frontends/testkit/include/ models/pool/adapter/include/ TYPE INCLUDE COMPONENT checker)
if(POOLPROOF_TOOLS)
  poolproof_export(catalog scenario invent play adapter)
  install(DIRECTORY models/catalog DESTINATION share/poolproof COMPONENT checker)
endif()
