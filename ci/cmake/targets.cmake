# How this project's own libraries, programs and tests are built.

set(POOLPROOF_SANITIZE "" CACHE STRING "Sanitizers for this project's targets, as for -fsanitize=")

if(POOLPROOF_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()

# Warnings are errors. Most code only has to compile quickly, so it is built without optimisation
# unless it asks for FAST or a build type is set. UNITY compiles the sources as one unit, which
# parses the heavy headers once.
function(poolproof_settings target)
  cmake_parse_arguments(arg "FAST;UNITY" "" "" ${ARGN})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
    -Wno-missing-field-initializers $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror>
    $<$<BOOL:${arg_FAST}>:-O2>)
  # clang blames us for a deprecated call inside libstdc++ 12's stable_sort.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF EXPORT_COMPILE_COMMANDS ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin UNITY_BUILD ${arg_UNITY}
    UNITY_BUILD_BATCH_SIZE 0)
  if(POOLPROOF_SANITIZE)
    target_compile_options(${target} PRIVATE -g1 -fsanitize=${POOLPROOF_SANITIZE}
      -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${POOLPROOF_SANITIZE})
  endif()
endfunction()

# poolproof_test(NAME [FAST] SOURCES file... LIBRARIES target...): a GoogleTest program, as one unit.
# One whose name ends in _deep is built, run and linted by ci/deep alone.
function(poolproof_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  poolproof_settings(${name} UNITY ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(name MATCHES "_deep$")
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

# poolproof_library([FAST] [PUBLIC target...] [PRIVATE target...]): the sources in and under this
# folder, apart from its tests, as the library poolproof_FOLDER. Its include/ is for users.
function(poolproof_library)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(name poolproof_${folder})
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "^tests/")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${folder})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/models)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  endif()
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  # poolproof::instrumented is a shared library of the same objects. With these they are no slower.
  target_compile_options(${name} PRIVATE -fPIC -fno-semantic-interposition -ftls-model=initial-exec)
  poolproof_settings(${name} UNITY ${arg_UNPARSED_ARGUMENTS})
endfunction()
