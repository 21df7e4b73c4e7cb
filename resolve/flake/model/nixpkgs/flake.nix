let
  lib = import ./lib;
in
{
  inherit lib;
  outPath = toString ./.;
  legacyPackages = lib.genAttrs lib.systems.flakeExposed (system: import ./. { inherit system; });
}
