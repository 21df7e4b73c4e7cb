# A nixpkgs attribute that is not modelled: a package that the machine supplies,
# or a set of such packages. What only nixpkgs could tell about it is refused.
let
  inherit (builtins) clawd;
  lib = import ./lib;

  package = attr:
    let
      self = clawd.open
        (lib.genAttrs [ "out" "bin" "dev" "lib" "man" ] (_: self)
        // lib.genAttrs [ "version" "src" "override" "overrideAttrs" "passthru" "sitePackages" "drvPath" ]
          (name: clawd.unknown "pkgs.${attr}.${name}")
        // lib.optionalAttrs isPython python
        // {
          type = "derivation";
          name = pname;
          inherit pname;
          outPath = clawd.machine attr;
          meta.mainProgram = clawd.mainProgram attr;
          __functor = _: _: clawd.unknown "the function pkgs.${attr}";
        })
        (name: package "${attr}.${name}");
      pname = lib.last (lib.splitString "." attr);

      isPython = builtins.match "python3[0-9]*(Full|Minimal)?" attr != null;
      python = rec {
        interpreter = "${self}/bin/python3";
        pkgs = package "${lib.removeSuffix "Minimal" (lib.removeSuffix "Full" attr)}Packages";
        withPackages = choose: import ./python.nix self (choose pkgs);
      };
    in
    self;
in
package
