#pragma once

using Word = unsigned long long;
using Wide = unsigned __int128;
using SignedWide = __int128;

inline Wide negate_if(bool negative, Wide x) { return negative ? -x : x; }
inline Wide magnitude(SignedWide x) { return negate_if(x < 0, x); }
