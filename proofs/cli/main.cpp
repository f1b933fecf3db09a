#include <array>

#include "cli/commands.hpp"

namespace poolproof::proofs {
namespace {

constexpr const char* overview = R"(Examples:
  pool-prove                                               The table of theorems
  pool-prove --solver cvc5 --emit smt                      The same by cvc5, with its input files
  pool-prove --variant tomcat-hardened --without recheck   What one repair is for
  pool-prove conform                                       Check that the code follows the model

Exit status:
  0  all as expected
  1  an unexpected violation, or an expected one missing
  2  bad input, or a missing solver
  3  a theorem is inconclusive, or the time ran out)";

constexpr auto subcommands = std::to_array<report::Subcommand>({
    {"prove", "Prove the theorems (the default)", define_prove},
    {"conform", "Follow the code's executions in the model", define_conform},
    {"show", "Print the steps, the lemmas and the theorems", define_show},
});

constexpr report::Program pool_prove{
    "pool-prove", "Proves the pool's safety and liveness for any number of threads and tasks.",
    subcommands, overview, "prove"};

}  // namespace
}  // namespace poolproof::proofs

int main(int argc, char** argv) {
  return run_program(poolproof::proofs::pool_prove, {argv + 1, argv + argc});
}
