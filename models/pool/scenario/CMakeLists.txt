find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

poolproof_library(PUBLIC poolproof::pool poolproof_support)
target_include_directories(poolproof_scenario SYSTEM PRIVATE ${TOML_INCLUDE_DIR})

# A program finds the catalogue here, as it does under an installed prefix.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/poolproof)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models/catalog ${PROJECT_BINARY_DIR}/share/poolproof/catalog
  SYMBOLIC)
