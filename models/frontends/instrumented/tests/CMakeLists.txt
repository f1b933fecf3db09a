poolproof_test(instrumented_test SOURCES explore_test.cpp LIBRARIES poolproof::instrumented)

# These compile as they run, with $CC and $CXX. `ci/deep instrumented_clang` gives them clang.
function(poolproof_script_test name script)
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:pool-check> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

function(poolproof_verdict_tests suite)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME)
    poolproof_script_test(${suite}.${name} verdicts ${source})
  endforeach()
endfunction()

poolproof_verdict_tests(Cases cases/*.cpp)
poolproof_verdict_tests(Run programs/*.c programs/*.cpp)
foreach(group IN ITEMS Options Reports UnseenCode BadInput)
  poolproof_script_test(Run.${group} commands ${group})
endforeach()

find_program(POOLPROOF_CLANG clang-19)
if(POOLPROOF_CLANG)
  set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
  poolproof_script_test(Run.WithClang verdicts ${programs}/memory.c ${programs}/orders.c
    ${programs}/traces.cpp)
  set_tests_properties(Run.WithClang PROPERTIES ENVIRONMENT "CC=clang-19;CXX=clang++-19")
endif()
