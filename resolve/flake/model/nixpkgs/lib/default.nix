# nixpkgs' lib, as far as a package's recipe is likely to use it. It is a closed
# set, so a member that is missing here is an error where the flake names it.
let
  build = extend:
    let
      lib = base // extend lib base;
      flat = builtins.mapAttrs (_: file: import file lib) {
        trivial = ./trivial.nix;
        lists = ./lists.nix;
        attrsets = ./attrsets.nix;
        strings = ./strings.nix;
        meta = ./meta.nix;
      };
      sources = import ./sources.nix lib;
      modules = import ./modules.nix lib;
      text = import ./generators.nix lib;
      base = flat.trivial // flat.lists // flat.attrsets // flat.strings // flat.meta // flat // {
        inherit sources modules;
        inherit (sources) cleanSource cleanSourceWith cleanSourceFilter sourceByRegex sourceFilesBySuffices
          pathIsDirectory pathIsRegularFile pathType packagesFromDirectoryRecursive;
        inherit (modules) mkIf mkMerge mkDefault mkForce mkOverride mkOptionDefault mkBefore mkAfter
          mkOption mkEnableOption types literalExpression;
        options = modules;
        filesystem = sources;
        fileset = import ./fileset.nix lib;
        systems = import ./systems.nix lib;
        platforms = lib.systems.doubles;
        asserts = flat.trivial;
        customisation = flat.trivial;
        fixedPoints = flat.trivial;
        debug = flat.trivial;
        path.append = base: rel: base + "/${rel}";
        inherit (text) generators cli;
        extend = more: build (flat.trivial.composeExtensions extend more);
      };
    in
    lib;
in
build (_: _: { })
