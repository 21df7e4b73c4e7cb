lib: rec {
  inherit (builtins) pathExists;
  pathType = builtins.readFileType;
  pathIsDirectory = path: pathExists path && pathType path == "directory";
  pathIsRegularFile = path: pathExists path && pathType path == "regular";
  listFilesRecursive = folder: builtins.concatLists (lib.mapAttrsToList
    (name: type: if type == "directory" then listFilesRecursive (folder + "/${name}") else [ (folder + "/${name}") ])
    (builtins.readDir folder));
  packagesFromDirectoryRecursive = { callPackage, directory, ... }@args:
    if pathExists (directory + "/package.nix") then callPackage (directory + "/package.nix") { }
    else lib.concatMapAttrs
      (name: type:
        if type == "directory" then { ${name} = packagesFromDirectoryRecursive (args // { directory = directory + "/${name}"; }); }
        else lib.optionalAttrs (lib.hasSuffix ".nix" name) { ${lib.removeSuffix ".nix" name} = callPackage (directory + "/${name}") { }; })
      (builtins.readDir directory);

  cleanSourceFilter = path: type:
    builtins.match "\\.git|.*~|\\.(.*\\.)?sw[a-z]|.*\\.s?o" (baseNameOf path) == null
    && !(type == "directory" && builtins.elem (baseNameOf path) [ ".hg" ".svn" ".jj" "CVS" ])
    && !(type == "symlink" && lib.hasPrefix "result" (baseNameOf path));

  # Filters stack on the first source, so that each sees the paths that the flake wrote.
  cleanSourceWith = { src, filter ? (_: _: true), name ? "source" }:
    let
      origSrc = src.origSrc or src;
      both = if src ? origSrc then path: type: filter path type && src.filter path type else filter;
    in
    {
      inherit name origSrc;
      filter = both;
      outPath = builtins.filterSource both origSrc;
    };
  cleanSource = src: cleanSourceWith { inherit src; filter = cleanSourceFilter; };

  sourceByRegex = src: patterns: cleanSourceWith {
    inherit src;
    filter = path: _:
      let rel = lib.removePrefix "${toString (src.origSrc or src)}/" path;
      in builtins.any (pattern: builtins.match pattern rel != null) patterns;
  };
  sourceFilesBySuffices = src: ends: cleanSourceWith {
    inherit src;
    filter = path: type: type == "directory" || builtins.any (end: lib.hasSuffix end path) ends;
  };
}
