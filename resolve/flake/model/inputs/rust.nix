# The flakes that choose a Rust toolchain or wrap Cargo. Every toolchain is the machine's.
let
  inherit (builtins) clawd;
  lib = import ../nixpkgs/lib;
  nixpkgs = (import ../nixpkgs/flake.nix).legacyPackages;

  # Any chain of selections and calls, such as stable.latest.default.override { … }.
  toolchain = clawd.open
    { type = "derivation"; name = "cargo"; outPath = clawd.machine "cargo"; __functor = _: _: toolchain; }
    (_: toolchain);
  overlay = name: _: _: { ${name} = toolchain; };

  # Crane and naersk take a crate's name from Cargo.toml, and have their own words for Cargo's options.
  crate = { src ? null, cargoToml ? "${src.origSrc or src}/Cargo.toml", ... }:
    let
      manifest = lib.importTOML cargoToml;
      package = manifest.workspace.package or { } // lib.filterAttrs (_: builtins.isString) (manifest.package or { });
    in
    { pname = package.name or "cargo-package"; version = package.version or "0.0.1"; };
  wrapCargo = pkgs: unsupported: attrs:
    let found = builtins.filter (name: attrs ? ${name}) unsupported;
    in
    if found != [ ] then clawd.unknown "the option ${builtins.head found}"
    else pkgs.rustPlatform.buildRustPackage ({ inherit (crate attrs) pname version; } // attrs);

  craneLib = pkgs: lib.fix (self: {
    overrideToolchain = _: self;
    path = lib.id;
    crateNameFromCargoToml = crate;
    filterCargoSources = path: type:
      type == "directory" || builtins.match ".*\\.(rs|toml)|.*/Cargo\\.lock|.*/\\.cargo/config" path != null;
    cleanCargoSource = src: lib.cleanSourceWith { src = lib.cleanSource src; filter = self.filterCargoSources; };
    fileset.commonCargoSources = folder: lib.fileset.fromSource (self.cleanCargoSource folder);
    buildDepsOnly = _: null;
    buildPackage = attrs: wrapCargo pkgs [ "cargoBuildCommand" "buildPhaseCargoCommand" "installPhaseCommand" ] (attrs // {
      cargoBuildFlags = lib.subtractLists [ "" "--locked" ]
        (lib.splitString " " "${attrs.cargoExtraArgs or ""} ${attrs.cargoBuildExtraArgs or ""}");
    });
  });

  naerskLib = pkgs: {
    buildPackage = given:
      let attrs = if lib.isStringLike given then { src = given; } else { src = given.root; } // given;
      in wrapCargo pkgs [ "cargoBuild" "cargoBuildOptions" "cargoOptions" "override" "overrideMain" ] attrs;
  };
  naersk = { pkgs, ... }: naerskLib pkgs;
in
{
  rust-overlay = {
    overlays = lib.genAttrs [ "default" "rust-overlay" ] (_: overlay "rust-bin");
    overlay = overlay "rust-bin";
    lib.mkRustBin = _: _: toolchain;
    packages = builtins.mapAttrs (_: _: toolchain) nixpkgs;
    outPath = toString ./rust-overlay.nix;
  };
  fenix = {
    overlays.default = overlay "fenix";
    packages = builtins.mapAttrs (_: _: toolchain) nixpkgs;
  };
  crane = { mkLib = craneLib; lib = builtins.mapAttrs (_: craneLib) nixpkgs; };
  naersk = {
    lib = builtins.mapAttrs (_: pkgs: lib.makeOverridable naersk { inherit pkgs; }) nixpkgs;
    outPath = toString ./naersk.nix;
    inherit naersk;
  };
}
