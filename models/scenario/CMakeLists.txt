find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

add_library(poolproof_scenario STATIC
  files.cpp parse.cpp print.cpp step.cpp validate.cpp variants.cpp)
target_include_directories(poolproof_scenario PUBLIC ${PROJECT_SOURCE_DIR}/models)
target_link_libraries(poolproof_scenario PUBLIC poolproof::pool poolproof_support
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(poolproof_scenario SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
poolproof_settings(poolproof_scenario UNITY)

# A program finds the catalogue here, as it does under an installed prefix.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/poolproof)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models/catalog ${PROJECT_BINARY_DIR}/share/poolproof/catalog
  SYMBOLIC)

# The player and the properties. They run at every step of a search.
add_library(poolproof_player STATIC
  play/ledger.cpp play/line.cpp play/monitor.cpp play/monitor_queue.cpp play/monitor_rest.cpp
  play/monitor_sizes.cpp play/monitor_waits.cpp play/plan.cpp play/size_history.cpp)
target_link_libraries(poolproof_player PUBLIC poolproof_scenario)
poolproof_settings(poolproof_player UNITY FAST)
