// A property's choice of a number.
#pragma once

#include <rapidcheck.h>

namespace poolproof::properties {

/// From the whole range, both ends included, however small the case is.
inline int pick(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

}  // namespace poolproof::properties
