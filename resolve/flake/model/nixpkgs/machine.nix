# A nixpkgs attribute that is not modelled: a package that the machine supplies,
# or a set of such packages. What only nixpkgs could tell about it is refused,
# unless `known` has it.
let
  inherit (builtins) clawd;
  lib = import ./lib;

  packageSets = "[^.]*(Packages|Plugins|Extensions|Hooks|Versions)[^.]*|.*\\.(pkgs|frameworks|libs)|darwin|xorg|gnome|gst_all_1|qt[56]|unixtools|rustPlatform|importNpmLock";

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
        (name: package (lib.optionalAttrs (!holdsPackages name) { outPath = clawd.unknown "pkgs.${attr}.${name}"; }) "${attr}.${name}");
      # Any other member may as well be a string, such as go.GOOS, as a package.
      holdsPackages = name:
        builtins.elem name [ "cc" "bintools" "libc" "libgcc" "unwrapped" ] || builtins.match packageSets attr != null;
      pname = lib.last (lib.splitString "." attr);
    in
    self;
in
package
