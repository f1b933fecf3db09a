# Users know this as poolproof::instrumented. It is a shared library, so that none of the checker's
# variables is among the program's, and none of its templates is an instrumented copy.
file(GLOB sources CONFIGURE_DEPENDS *.cpp calls/*.cpp)
set(parts poolproof_testkit poolproof_counterexample poolproof_engine poolproof_support)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(poolproof_instrumented SHARED ${sources} ${objects})
add_library(poolproof::instrumented ALIAS poolproof_instrumented)
set_target_properties(poolproof_instrumented PROPERTIES EXPORT_NAME instrumented
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
poolproof_settings(poolproof_instrumented FAST UNITY)
target_compile_options(poolproof_instrumented PRIVATE -fno-semantic-interposition
  -ftls-model=initial-exec -U_FORTIFY_SOURCE)
target_link_options(poolproof_instrumented PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,defs)
target_link_libraries(poolproof_instrumented PUBLIC poolproof::pool PRIVATE ${parts})
target_include_directories(poolproof_instrumented PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:$<TARGET_PROPERTY:poolproof_testkit,INTERFACE_INCLUDE_DIRECTORIES>>)

poolproof_instrument_users()

if(POOLPROOF_TESTS AND POOLPROOF_TOOLS)
  add_subdirectory(tests)
endif()
