# Moves the pins each week, and keeps one pull request open with what that changes.
# It needs the variables of validate.yml, and "Allow GitHub Actions to create and
# approve pull requests" in the repository's settings.
name: Update plugins

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: clawd-update

jobs:
  update:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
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
      # A pull request from this workflow's own token starts no other workflow, so the check is here too.
      - name: Move the pins
        run: |
          clawd lock update --markdown --patch > "$RUNNER_TEMP/review.md"
          clawd apply --dry-run --ci
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if git diff --quiet clawd.lock; then exit 0; fi
          # GitHub takes 65,536 characters in a body.
          if [ "$(wc -c < "$RUNNER_TEMP/review.md")" -gt 65000 ]; then
            git restore clawd.lock
            clawd lock update --markdown > "$RUNNER_TEMP/review.md"
            printf '\nThe changes to the skills are too long to show. Read them with: clawd diff --patch\n' >> "$RUNNER_TEMP/review.md"
          fi
          git switch -C clawd-update
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m 'Update plugins' clawd.lock
          git push --force origin clawd-update
          if [ -n "$(gh pr list --head clawd-update --json number --jq '.[].number')" ]; then
            gh pr edit clawd-update --body-file "$RUNNER_TEMP/review.md"
          else
            gh pr create --head clawd-update --title 'Update plugins' --body-file "$RUNNER_TEMP/review.md"
          fi
