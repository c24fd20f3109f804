# shellcheck shell=bash
# Source this in bash or zsh, and a project's own build finds simtbox in place of the vendor's toolkit.

ASCEND_HOME_PATH=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]:-$0}")")

# The toolkit has a copy of simtbox, and follows the one that wrote it through an upgrade.
simtbox_origin=$(cat "$ASCEND_HOME_PATH/simtbox.origin")
if [ -x "$simtbox_origin" ] && [ -w "$ASCEND_HOME_PATH" ] && ! cmp -s "$simtbox_origin" "$ASCEND_HOME_PATH/x86_64-linux/libexec/simtbox"; then
    "$simtbox_origin" toolkit "$ASCEND_HOME_PATH" >/dev/null ||
        echo "simtbox: the toolkit could not be brought up to date, and stays as it was" >&2
fi
unset simtbox_origin

export ASCEND_HOME_PATH
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH" ASCEND_AICPU_PATH="$ASCEND_HOME_PATH" ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export CMAKE_PREFIX_PATH="$ASCEND_HOME_PATH/lib64/cmake:$ASCEND_HOME_PATH/tools/tikicpulib/lib/cmake${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
