#!/bin/bash
# Builds the library and its tests, and knows of the toolkit only what set_env.sh has said.
set -eu
cd "$(dirname "$0")"
test -f "$ASCEND_HOME_PATH/lib64/cmake/ASC/ASCConfig.cmake"
cmake -S . -B build -DCMAKE_BUILD_TYPE=Debug
cmake --build build -j 2
