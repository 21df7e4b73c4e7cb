# Checks clawd.hcl and clawd.lock for each platform, with no secrets and no builds.
# Copy it to .github/workflows, and set the repository variable CLAWD_REPOSITORY
# to the git address of clawd's source, and CLAWD_REF to a tag or branch there.
name: Validate plugins

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install clawd
        env:
          CLAWD_REPOSITORY: ${{ vars.CLAWD_REPOSITORY }}
          CLAWD_REF: ${{ vars.CLAWD_REF }}
        run: |
          git clone --depth 1 --branch "$CLAWD_REF" "$CLAWD_REPOSITORY" "$RUNNER_TEMP/clawd"
          go -C "$RUNNER_TEMP/clawd" install ./cmd/clawd
      - name: Check the config
        run: |
          clawd apply --dry-run --ci --system x86_64-linux
          clawd apply --dry-run --ci --system aarch64-darwin
