# Grades a class in four shards, in the instructor's private repository. It has submissions.zip, and the
# iac-grader binary as bin/iac-grader.
name: Grade the class
on: workflow_dispatch
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      # Lets bubblewrap work on GitHub's runners.
      - run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      # A shard is finished if this very run wrote batch.json, whatever the learners scored.
      - run: |
          rm -f part/batch.json
          bin/iac-grader batch submissions.zip --lab iac-state --output part --shard "$SHARD" || test -f part/batch.json
        env:
          SHARD: ${{ matrix.index }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v7
        with: { name: "part-${{ matrix.index }}", path: part }
  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with: { persist-credentials: false }
      - uses: actions/download-artifact@v8
        with: { pattern: "part-*", path: parts }
      - run: |
          rm -f graded/batch.json
          bin/iac-grader merge parts/* --output graded || test -f graded/batch.json
      - uses: actions/upload-artifact@v7
        with: { name: graded, path: graded }
