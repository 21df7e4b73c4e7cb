lib: rec {
  inherit (builtins) attrNames attrValues catAttrs getAttr hasAttr intersectAttrs isAttrs listToAttrs
    mapAttrs removeAttrs zipAttrsWith;

  nameValuePair = name: value: { inherit name value; };
  optionalAttrs = wanted: set: if wanted then set else { };
  genAttrs' = items: f: listToAttrs (map f items);
  genAttrs = names: f: genAttrs' names (name: { inherit name; value = f name; });
  getAttrs = names: set: genAttrs names (name: set.${name});
  attrVals = names: set: map (name: set.${name}) names;
  mapAttrsToList = f: set: attrValues (mapAttrs f set);
  attrsToList = mapAttrsToList nameValuePair;
  mapAttrs' = f: set: listToAttrs (mapAttrsToList f set);
  mergeAttrsList = builtins.foldl' lib.mergeAttrs { };
  concatMapAttrs = f: set: mergeAttrsList (mapAttrsToList f set);
  filterAttrs = test: set: getAttrs (builtins.filter (name: test name set.${name}) (attrNames set)) set;
  filterAttrsRecursive = test: set:
    mapAttrs (_: x: if isAttrs x then filterAttrsRecursive test x else x) (filterAttrs test set);
  foldlAttrs = f: start: set: builtins.foldl' (sum: name: f sum name set.${name}) start (attrNames set);
  foldAttrs = f: end: zipAttrsWith (_: lib.foldr f end);
  zipAttrs = zipAttrsWith (_: lib.id);
  cartesianProduct = foldlAttrs
    (rows: name: choices: builtins.concatMap (row: map (x: row // { ${name} = x; }) choices) rows) [ { } ];
  mapCartesianProduct = f: choices: map f (cartesianProduct choices);
  overrideExisting = old: new: old // intersectAttrs old new;
  matchAttrs = pattern: set: builtins.all
    (name: set ? ${name} && (if isAttrs pattern.${name} then isAttrs set.${name} && matchAttrs pattern.${name} set.${name} else pattern.${name} == set.${name}))
    (attrNames pattern);
  collect = test: x:
    if test x then [ x ] else lib.optionals (isAttrs x) (builtins.concatMap (collect test) (attrValues x));

  hasAttrByPath = names: set:
    names == [ ] || (set ? ${builtins.head names} && hasAttrByPath (builtins.tail names) set.${builtins.head names});
  getAttrFromPath = names: set: builtins.foldl' (lib.flip getAttr) set names;
  attrByPath = names: fallback: set: if hasAttrByPath names set then getAttrFromPath names set else fallback;
  setAttrByPath = names: value:
    if names == [ ] then value else { ${builtins.head names} = setAttrByPath (builtins.tail names) value; };

  mapAttrsRecursiveCond = enter: f:
    let below = trail: mapAttrs (name: x: (if isAttrs x && enter x then below else f) (trail ++ [ name ]) x);
    in below [ ];
  mapAttrsRecursive = mapAttrsRecursiveCond (_: true);
  recursiveUpdate = old: new: old // mapAttrs
    (name: x: if isAttrs x && isAttrs (old.${name} or null) then recursiveUpdate old.${name} x else x) new;

  isDerivation = x: (x.type or null) == "derivation";
  recurseIntoAttrs = set: set // { recurseForDerivations = true; };
  dontRecurseIntoAttrs = set: set // { recurseForDerivations = false; };

  # A recipe has one output, which stands for all of them.
  getOutput = _: lib.id;
  getBin = lib.id;
  getLib = lib.id;
  getDev = lib.id;
  getMan = lib.id;
  getStatic = lib.id;
  getInclude = lib.id;
}
