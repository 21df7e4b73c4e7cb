version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, intrange, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: indent-error-flow
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
    depguard:
      # Data goes one way: schema, generations, resolve, build, activate, cmd.
      rules:
        schema:
          files: ["${base-path}/schema/**"]
          deny:
            - {pkg: clawd/generations, desc: formats know nothing of the disk layout}
            - {pkg: clawd/resolve, desc: formats know nothing of fetching}
        generations:
          files: ["${base-path}/generations/**"]
          deny:
            - {pkg: clawd/resolve, desc: the store knows nothing of git or contracts}
        before-build:
          files: ["${base-path}/schema/**", "${base-path}/generations/**", "${base-path}/resolve/**"]
          deny:
            - {pkg: clawd/build, desc: reading a plugin must never run its code}
        before-activate:
          files: ["${base-path}/schema/**", "${base-path}/generations/**", "${base-path}/resolve/**", "${base-path}/build/**"]
          deny:
            - {pkg: clawd/activate, desc: a package must not depend on hosts or secrets}
        before-cmd:
          files: ["$all", "!${base-path}/cmd/**"]
          deny:
            - {pkg: clawd/cmd, desc: only cmd prints}
            - {pkg: github.com/spf13/cobra, desc: only cmd reads flags}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
