let
  lib = import ../nixpkgs/lib;
in
rec {
  defaultSystems = lib.platforms.all;
  allSystems = defaultSystems;
  system = builtins.clawd.open (lib.genAttrs allSystems lib.id) lib.id;

  eachSystemMap = lib.genAttrs;
  eachDefaultSystemMap = eachSystemMap defaultSystems;
  eachSystem = systems: f:
    builtins.zipAttrsWith (_: builtins.listToAttrs)
      (map (system: builtins.mapAttrs (_: lib.nameValuePair system) (f system)) systems);
  eachDefaultSystem = eachSystem defaultSystems;
  # Where the systems' results collide, the one that is being read wins.
  eachSystemPassThrough = systems: f:
    lib.mergeAttrsList (map f (systems ++ lib.intersectLists systems [ builtins.currentSystem ]));
  eachDefaultSystemPassThrough = eachSystemPassThrough defaultSystems;

  meld = inputs: builtins.foldl' (outputs: file: lib.recursiveUpdate outputs (import file inputs)) { };

  mkApp = { drv, name ? drv.pname or drv.name, exePath ? "/bin/${name}" }: { type = "app"; program = "${drv}${exePath}"; };
  flattenTree = lib.filterAttrs (_: lib.isDerivation);
  filterPackages = system: lib.filterAttrs (_: lib.availableOn { inherit system; });
}
