name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Lint, types and tests
            command: bash .ci/run
          - name: Installs from a tarball and from git
            command: npm run test:package
          - name: Sandbox contract on a real Docker engine
            command: |
              npm ci
              docker build --tag rbs-sandbox:ci --file docker/sandbox.Dockerfile docker
              export RBS_TEST_DOCKER_HOST=unix:///var/run/docker.sock RBS_TEST_DOCKER_IMAGE=rbs-sandbox:ci
              npx vitest run packages/sandbox
    steps:
      - uses: actions/checkout@v5
        with:
          # An install from a git URL clones this checkout, which must not be shallow.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: "20.19"
          cache: npm
      - name: Install the programs that tests use
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap ripgrep postgresql
          # Ubuntu's AppArmor policy otherwise denies bubblewrap its user namespace.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ${{ matrix.command }}
