find_package(EXPAT REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)

poolproof_library(PUBLIC poolproof_findings PRIVATE EXPAT::EXPAT ${YAML_LIBRARY})
