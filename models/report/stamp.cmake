# Runs at every build, and rewrites OUTPUT only if what identifies the build has changed.

function(ask variable)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${ROOT} RESULT_VARIABLE failed
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(failed)
    set(answer unknown)
  endif()
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

ask(commit git --git-dir=.git describe --always --dirty --abbrev=40 --exclude=*)
ask(relacy dpkg-query --show "--showformat=\${Version}" relacy-dev)

file(GLOB_RECURSE files ${ROOT}/core/include/*.hpp ${ROOT}/models/*.?pp)
foreach(file IN LISTS files)
  file(RELATIVE_PATH name ${ROOT} ${file})
  if(NOT name MATCHES "/tests/")
    file(SHA256 ${file} digest)
    string(SHA256 sources "${sources}${digest}")
  endif()
endforeach()
string(SUBSTRING ${sources} 0 16 sources)

configure_file(${CMAKE_CURRENT_LIST_DIR}/build.cpp.in ${OUTPUT} @ONLY)
