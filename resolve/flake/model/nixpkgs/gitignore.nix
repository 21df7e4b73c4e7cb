# pkgs.nix-gitignore. A tree in the store has nothing that git ignores, so only the extra patterns matter.
let
  lib = import ./lib;

  rule = line:
    let
      parts = builtins.match "(!?)(.*[^/])(/?)" line;
      glob = builtins.elemAt parts 1;
    in
    {
      keeps = builtins.head parts == "!";
      foldersOnly = lib.last parts == "/";
      regex = lib.optionalString (!lib.hasInfix "/" glob) "(.*/)?" + builtins.replaceStrings
        [ "**/" "**" "*" "?" "[!" "." "+" "(" ")" "{" "|" "$" ] [ "(.*/)?" ".*" "[^/]*" "[^/]" "[^" "\\." "\\+" "\\(" "\\)" "\\{" "\\|" "\\$" ]
        (lib.removePrefix "/" glob);
    };

  gitignoreSource = patterns: src:
    let
      lines = builtins.concatMap (text: lib.splitString "\n" (if builtins.isPath text then builtins.readFile text else text)) (lib.toList patterns);
      rules = map rule (builtins.filter (line: builtins.match "(#.*|/?)" line == null) (map lib.trim lines));
      filter = path: type: builtins.foldl'
        (keep: r: if (type == "directory" || !r.foldersOnly) && builtins.match r.regex (lib.removePrefix "${toString src}/" path) != null then r.keeps else keep)
        true
        rules;
    in
    if rules == [ ] then src else builtins.filterSource filter src;
in
{
  inherit gitignoreSource;
  gitignoreSourcePure = gitignoreSource;
  gitignoreRecursiveSource = gitignoreSource;
}
