let
  lib = import ../nixpkgs/lib;

  flake-parts-lib = {
    inherit mkFlake;
    inherit (lib.modules) importApply;
    mkPerSystemOption = module: lib.mkOption { default = module; };
    mkSubmoduleOptions = lib.id;
    mkTransposedPerSystemModule = { name, ... }: { transposition.${name} = { }; };
  };

  mkFlake = { inputs, self ? inputs.self, specialArgs ? { }, ... }: module:
    let
      common = { inherit inputs self flake-parts-lib; } // specialArgs;
      top = lib.modules.evaluate (common // { inherit withSystem getSystem; }) [ module ];

      # What a flake has for one system, without the level that names the system.
      focus = system: builtins.mapAttrs (_: output: output.${system} or { });
      argsFor = system: {
        inherit system;
        self' = focus system self;
        inputs' = builtins.mapAttrs (_: focus system) inputs;
      };
      evaluate = system: (lib.modules.evaluate (common // argsFor system) (top.definitions "perSystem" ++ [{
        _module.args.pkgs = lib.mkOptionDefault inputs.nixpkgs.legacyPackages.${system};
        _module.args.final = lib.mkOptionDefault (getSystem system)._module.args.pkgs;
      }])).config;

      bySystem = lib.genAttrs top.config.systems evaluate;
      getSystem = system: bySystem.${system} or (evaluate system);
      withSystem = system: f: let config = getSystem system; in f (config._module.args // argsFor system // { inherit config; });

      transposed = lib.genAttrs
        ([ "packages" "legacyPackages" "apps" "checks" "devShells" ] ++ builtins.attrNames (top.config.transposition or { }))
        (name: builtins.mapAttrs (_: config: config.${name} or { }) bySystem);
      outputs = top.config.flake or { };
    in
    { allSystems = bySystem; } // outputs // builtins.mapAttrs (name: values: lib.recursiveUpdate values (outputs.${name} or { })) transposed;
in
{
  lib = flake-parts-lib;
  flakeModules = lib.genAttrs [ "easyOverlay" "flakeModules" "modules" "partitions" ] (_: { });
}
