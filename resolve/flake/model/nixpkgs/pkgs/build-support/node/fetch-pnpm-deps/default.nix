# Flakes import this file by its path in nixpkgs. The store is fetched by each
# build that mentions it, from that build's own lockfile: see schema.PNPMDeps.
_: {
  fetchPnpmDeps = _: {
    overrideAttrs = builtins.clawd.unknown "overriding a pnpm store";
    type = "derivation";
    name = "pnpm-deps";
    outPath = "/clawd/pnpm-deps";
  };
  pnpmConfigHook = import ../../../../machine.nix { } "pnpmConfigHook";
}
