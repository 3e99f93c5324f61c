# shellcheck shell=bash source=/dev/null
source <(pooltune completion)
