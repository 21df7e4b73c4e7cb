# The flakes that are modelled rather than fetched, by the name of their repository.
let
  lib = import ../nixpkgs/lib;
  # Formatters, git hooks and shells add nothing to a package.
  tooling = { flakeModule = { }; flakeModules.default = { }; overlays.default = _: _: { }; lib = unbuilt; };
  unbuilt = builtins.clawd.open
    { type = "derivation"; meta = { }; passthru = { }; __functor = _: _: unbuilt; outPath = builtins.clawd.unknown "a formatter, hook or shell as a package"; }
    (_: unbuilt);
  rust = import ./rust.nix;
  systems = name: { outPath = toString ./systems + "/${name}.nix"; };
  gomod2nix = pkgs: { buildGoApplication = pkgs.buildGoModule; };
in
{
  nixpkgs = import ../nixpkgs/flake.nix;
  flake-utils.lib = import ./flake-utils.nix;
  flake-parts = import ./flake-parts.nix;
  inherit (rust) rust-overlay fenix crane naersk;
  inherit tooling;
  systems = systems "default";
  systems-linux = systems "linux";
  systems-darwin = systems "darwin";
  gomod2nix = {
    overlays.default = final: _: gomod2nix final;
    legacyPackages = builtins.mapAttrs (_: gomod2nix) (import ../nixpkgs/flake.nix).legacyPackages;
  };
  gitignore.lib = { gitignoreSource = lib.id; gitignoreFilter = _: _: _: true; };
}
