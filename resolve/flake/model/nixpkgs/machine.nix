# A nixpkgs attribute that is not modelled: a package that the machine supplies,
# or a set of such packages. What only nixpkgs could tell about it is refused,
# unless `known` has it.
let
  inherit (builtins) clawd;
  lib = import ./lib;

  package = known: attr:
    let
      self = clawd.open
        (lib.genAttrs [ "out" "bin" "dev" "lib" "man" ] (_: self)
        // lib.genAttrs [ "version" "src" "override" "overrideAttrs" "overridePythonAttrs" "passthru" "drvPath" ]
          (name: clawd.unknown "pkgs.${attr}.${name}")
        // {
          type = "derivation";
          name = pname;
          inherit pname;
          outPath = clawd.machine attr;
          meta.mainProgram = clawd.mainProgram attr;
          __functor = _: _: clawd.unknown "the function pkgs.${attr}";
        }
        // known)
        (name: package { } "${attr}.${name}");
      pname = lib.last (lib.splitString "." attr);
    in
    self;
in
package
