# Headers under this folder are included by their path from here: "bench/peer.hpp".
add_subdirectory(cli)
