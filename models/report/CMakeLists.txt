# The commit has a source file of its own, so that a new commit recompiles nothing else.
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/build.cpp)
add_custom_target(poolproof_stamp BYPRODUCTS ${stamp} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DBINARY=${CMAKE_BINARY_DIR}
    -DOUTPUT=${stamp} -DVERSION=${PROJECT_VERSION} "-DCOMPILER=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/stamp.cmake)
set_source_files_properties(${stamp} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(part page.html page.css page.js site.css theme.css)
  string(MAKE_C_IDENTIFIER ${part} name)
  file(READ page/${part} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
endforeach()
configure_file(page/parts.hpp.in include/report/page_parts.hpp @ONLY)

poolproof_library(PUBLIC poolproof_findings CLI11::CLI11
  PRIVATE nlohmann_json::nlohmann_json)
target_sources(poolproof_report PRIVATE ${stamp})
add_dependencies(poolproof_report poolproof_stamp)
target_include_directories(poolproof_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
