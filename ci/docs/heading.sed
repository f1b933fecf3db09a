# Has Doxygen take the comment that opens a header as the description of the file.
1i /// @file
1,/^#pragma once/ {
  s|^//   |///     |
  t
  s|^//|///|
}
