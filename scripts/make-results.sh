#!/usr/bin/env bash
# Regenerates the runs and plots in results/ on this machine, in about two minutes.
# With --studies it also regenerates the comparison with other pools and the accuracy study, in about half an hour.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"
cd "$root/results"
pooltune=${POOLTUNE:-$root/scripts/run.sh}

"$pooltune" recommend --cpu 200us --wait 10ms --slots 8 --current 100 --out connections.json
"$pooltune" recommend --cpu 1ms --wait 9ms --rate 800/s --slo p99=50ms --out goal.json
"$pooltune" sweep --workload mixed --sizes 2,8,24,48,128 --queues all --repeats 1 --out queues.json

if [[ ${1:-} == --studies ]]; then
  install_packages "${test_packages[@]}" libtbb-dev libconcurrentqueue-dev default-jdk-headless
  build_target "$root/build" all -DPOOLTUNE_PEERS=ON
  python3 -B "$root/bench/studies/peers.py" --out peers.json
  "$root/build/bin/accuracy_study" "$RANDOM" 30 accuracy.json
fi

for record in *.json; do
  rm -rf "${record%.json}"
  "$pooltune" plot "$record" --out "${record%.json}"
done
rm -- */*.svg
