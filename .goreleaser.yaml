# Builds dist/ from any commit:  goreleaser release --snapshot --clean
version: 2
project_name: clawd

before:
  hooks:
    - env SOURCE_DATE_EPOCH={{ .CommitTimestamp }} go run ./cmd/gendocs -package .package
    - sh -c 'gzip -9nf .package/man/*.1'

builds:
  - main: ./cmd/clawd
    env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X clawd/cmd.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    files:
      - README.md
      - CHANGELOG.md
      - LICENSE
      - docs/*.md
      - {src: .package/man/*, dst: man, strip_parent: true}
      - {src: .package/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Install, pin and roll back plugins for AI agents
    maintainer: The clawd authors
    license: MIT
    section: utils
    suggests: [git]
    mtime: "{{ .CommitDate }}"
    contents:
      - {src: .package/man/*.1.gz, dst: /usr/share/man/man1/}
      - {src: .package/completions/clawd.bash, dst: /usr/share/bash-completion/completions/clawd}
      - {src: .package/completions/clawd.fish, dst: /usr/share/fish/vendor_completions.d/clawd.fish}
      - {src: .package/completions/_clawd, dst: /usr/share/zsh/vendor-completions/_clawd, packager: deb}
      - {src: .package/completions/_clawd, dst: /usr/share/zsh/site-functions/_clawd, packager: rpm}
      - {src: docs/*.md, dst: /usr/share/doc/clawd/}
      - {src: LICENSE, dst: /usr/share/doc/clawd/copyright}

changelog:
  disable: true

# There is nowhere to publish to yet.
release:
  disable: true
