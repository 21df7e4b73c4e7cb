# A flake's contract for one system, in one shape whichever way it was written.
flake: system:
with builtins;
let
  attr = head (filter (name: flake.outputs ? ${name}) [
    "openclawPlugin" "moltbotPlugin" "clawdbotPlugin" "clawdisPlugin"
  ] ++ [ null ]);

  isSystem = name: match ".*-(linux|darwin|freebsd|windows)" name != null;
  bySystem = v: isAttrs v && v != { } && all isSystem (attrNames v);
  pkgs = flake.inputs.nixpkgs.legacyPackages.${system};

  # A function of the system, a set keyed by systems, or the same for all.
  forSystem = v:
    if isFunction v then
      forSystem (v (
        if functionArgs v == { } then system
        else intersectAttrs (functionArgs v) { inherit system pkgs; inherit (pkgs) lib; }))
    else if bySystem v then forSystem (v.${system} or null)
    else v;

  flatten = v: if isList v then concatMap flatten v else if v == null then [ ] else [ v ];
  plugin = forSystem flake.outputs.${attr};

  # A list, one value, or a set of them by name.
  entries = name:
    let v = forSystem (plugin.${name} or null);
    in flatten (if isAttrs v && !(v ? outPath) then attrValues v else v);

  needs = forSystem (plugin.needs or null);
  need = name: map toString (flatten (needs.${name} or null));
  # A plain list has packages, their names in nixpkgs, and variables.
  listed = partition isString (if isAttrs needs then [ ] else flatten needs);
  names = partition (name: match "[^a-z]*" name != null) listed.right;

  withCommands = package: if package.outputSpecified or false then package else package.bin or package;
in
if attr == null then { status = "absent"; }
else if plugin == null || bySystem (plugin.packages or null) && !(plugin.packages ? ${system}) then { status = "unavailable"; }
else if !isAttrs plugin then throw "${attr} must be an attribute set, or a function from the system to one"
else {
  status = "ok";
  name = toString (plugin.name or null);
  version = toString (plugin.version or null);
  description = toString (plugin.description or (import "${flake}/flake.nix").description or null);
  skills = entries "skills";
  packages = map withCommands (entries "packages" ++ listed.wrong);
  plugins = filter (native: native.enabled or true) (entries "plugins");
  systemPackages = names.wrong;
  needs = {
    stateDirs = need "stateDirs";
    commands = need "commands";
    requiredEnv = need "requiredEnv" ++ (if isList (needs.env or null) then need "env" else [ ]) ++ names.right;
  };
}
