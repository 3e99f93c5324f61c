name: Performance

on:
  pull_request:

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Compare with the base branch
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: scripts/check-performance.sh "$BASE" --threshold 10% --out comparison.json
      - name: Summarise and plot
        if: ${{ !cancelled() && hashFiles('comparison.json') != '' }}
        run: |
          scripts/run.sh report comparison.json --format markdown >> "$GITHUB_STEP_SUMMARY"
          scripts/run.sh plot comparison.json --out plots
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: performance
          path: |
            comparison.json
            plots
