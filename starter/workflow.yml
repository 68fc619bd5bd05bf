name: Phone tests

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - name: Install tapline
        env:
          # Set this repository variable to the git address that you got tapline from.
          SOURCE: ${{ vars.TAPLINE_GIT_URL }}
        run: cargo install --locked --git "$SOURCE" tapline
      # For your own app, start an emulator first and leave out --device demo.
      - name: Run this shard
        env:
          SHOP_PASSWORD: ${{ secrets.SHOP_PASSWORD || 'correct horse' }}
        run: tapline run tests --device demo --retries 1 --shard ${{ matrix.shard }}/2
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: reports

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - name: Install tapline
        env:
          SOURCE: ${{ vars.TAPLINE_GIT_URL }}
        run: cargo install --locked --git "$SOURCE" tapline
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: tapline merge shards
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: reports
