# Headers under this folder are included by their path from here: "scenario/scenario.hpp".
