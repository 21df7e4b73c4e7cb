# A contract as JSON. It looks at no package's derivation, which may need a build.
flake: contract:
with builtins;
let
  root = unsafeDiscardStringContext flake.sourceInfo.outPath + "/";

  locate = v:
    let text = toString v + "/";
    in
    if substring 0 (stringLength root) text == root then { tree = substring (stringLength root) (-1) text; }
    else if isPath v || hasContext text then { built = text; }
    else throw "the contract has \"${toString v}\", which is outside the plugin and its inputs: use a path such as ./folder, without quotes";

  describe = package:
    let parsed = parseDrvName (package.name or "package");
    in { name = package.pname or parsed.name; version = toString (package.version or parsed.version); };
in
if contract.status != "ok" then contract
else contract // {
  skills = map locate contract.skills;
  packages = map describe contract.packages;
  plugins = map (native: { id = native.id or ""; path = locate native.path; }) contract.plugins;
}
