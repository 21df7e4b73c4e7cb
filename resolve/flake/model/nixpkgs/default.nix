# What `import nixpkgs { … }` gives: the builders, and for every other name a
# package that the machine must supply.
args:
let
  lib = import ./lib;
  pnpm = import ./pkgs/build-support/node/fetch-pnpm-deps { };
  other = pkgs: name:
    let python = builtins.match "(python3[0-9]*(Full|Minimal)?)(Packages)?" name;
    in
    if builtins.match "pnpm(_[0-9_]+)?" name != null
    then import ./machine.nix { fetchDeps = pnpm.fetchPnpmDeps; configHook = pnpm.pnpmConfigHook; } name
    else if python == null then import ./machine.nix { } name
    else (import ./python.nix pkgs (builtins.head python)).${if lib.last python == null then "python" else "packages"};
  platform = lib.systems.elaborate (args.system or args.localSystem or builtins.currentSystem);

  base = pkgs: builtins.clawd.open
    (lib.genAttrs (import ./programs.nix) (other pkgs)
    // import ./builders.nix pkgs // import ./writers.nix pkgs // import ./fetchers.nix // pnpm // {
      _type = "pkgs";
      inherit lib pkgs;
      inherit (platform) system;
      hostPlatform = platform;
      buildPlatform = platform;
      targetPlatform = platform;
      buildPackages = pkgs;
      pkgsBuildHost = pkgs;
      pkgsBuildBuild = pkgs;
      pkgsHostTarget = pkgs;
      path = ./.;
      config = args.config or { };
      overlays = args.overlays or [ ];

      newScope = more: lib.callPackageWith (pkgs // more);
      callPackage = lib.callPackageWith pkgs;
      callPackages = pkgs.callPackage;
      appendOverlays = more: import ./. (args // { overlays = pkgs.overlays ++ more; });
      extend = overlay: pkgs.appendOverlays [ overlay ];

      runtimeShell = "${pkgs.bash}/bin/bash";
      nix-gitignore = import ./gitignore.nix;
      go = import ./machine.nix platform.go "go";
      cacert = pkgs.runCommand "cacert" { } ''
        mkdir -p "$out/etc/ssl/certs"
        for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/cert.pem; do
          if [ -f "$bundle" ]; then ln -s "$bundle" "$out/etc/ssl/certs/ca-bundle.crt"; break; fi
        done
      '';
    })
    (other pkgs);
in
if args.crossSystem or null != null then builtins.clawd.unknown "cross-compilation (crossSystem)"
else lib.fix (builtins.foldl' (lib.flip lib.extends) base (args.overlays or [ ]))
