# Loads the flake in a folder of a tree. builtins.getFlake will not do: it pins
# unlocked inputs anew on each machine, and no two versions of Nix agree on
# relative ones. Here an input is fetched only when it is used, and only as locked.
{ source, dir }:
with builtins;
let
  words = text: filter (word: isString word && word != "") (split "/" text);

  enter = dir: relative:
    foldl' (dir: step:
      if step == "." then dir
      else if step != ".." then dir ++ [ step ]
      else if dir != [ ] then genList (elemAt dir) (length dir - 1)
      else throw "the input ${relative} is outside the plugin's source"
    ) dir (words relative);

  # The folder that an input names, if it is relative.
  relativePath = spec:
    let url = match "(path:)?(\\.[^?]*|[^/:?]*)(\\?.*)?" (spec.url or "");
    in
    if spec ? path then (if substring 0 1 spec.path == "/" then null else spec.path)
    else if url != null && (head url != null || substring 0 1 (elemAt url 1) == ".") then elemAt url 1
    else null;

  follow = foldl' (flake: name: flake.inputs.${name});

  # `outer` is what the lock of the flake that uses this one says about it.
  load = { source, dir, outer ? null, isFlake ? true }:
    let
      outPath = concatStringsSep "/" ([ source.outPath ] ++ dir);
      file = import "${outPath}/flake.nix";
      lock = fromJSON (readFile "${outPath}/flake.lock");
      own = { inherit (lock) nodes; edges = lock.nodes.${lock.root}.inputs or { }; root = self; };

      input = name: _:
        let
          spec = file.inputs.${name} or { };
          scope =
            if outer ? edges.${name} then outer
            else if pathExists "${outPath}/flake.lock" && own.edges ? ${name} then own
            else null;
          edge = scope.edges.${name} or null;
          node = if isString edge then scope.nodes.${edge} else spec;
          relative = relativePath (node.locked or spec);
          common = {
            isFlake = node.flake or true;
            outer = if isString edge then scope // { edges = node.inputs or { }; } else null;
          };
          base = if node ? parent then (follow scope.root node.parent)._place else self._place;
        in
        if isList edge then follow scope.root edge
        else if edge == null && spec ? follows then follow self (words spec.follows)
        else if relative != null then load (common // { inherit (base) source; dir = enter base.dir relative; })
        else if edge != null then
          load (common // { source = fetchTree (removeAttrs node.locked [ "dir" ]); dir = words (node.locked.dir or ""); })
        else if match ".*[/=][0-9a-f]{40}([?&].*)?" (spec.url or "") != null then
          if common.isFlake then getFlake spec.url else fetchTree spec.url
        else throw "the input \"${name}\" is not locked: run `nix flake lock` in the plugin and commit flake.lock";

      inputs = mapAttrs input (removeAttrs (functionArgs file.outputs // file.inputs or { }) [ "self" ]);
      outputs = file.outputs (inputs // { inherit self; });
      self = outputs // source // {
        inherit outPath inputs outputs;
        sourceInfo = source;
        _type = "flake";
        _place = { inherit source dir; };
      };
    in
    if isFlake then self else source // { inherit outPath; };
in
load { inherit source; dir = words dir; }
