# The fetchers. Each needs a hash, or a full commit, that holds its result still.
let
  inherit (builtins) clawd;

  fetched = name: args: outPath:
    let
      extra = builtins.filter (option: !builtins.elem (args.${option} or null) [ null false "" [ ] ])
        [ "postFetch" "extraPostFetch" "fetchSubmodules" "fetchLFS" "leaveDotGit" "deepClone" "sparseCheckout" "rootDir" "private" "netrcPhase" ];
    in
    args // {
      type = "derivation";
      name = args.name or name;
      outPath = if extra == [ ] then outPath else clawd.unknown "a fetcher's ${builtins.head extra}";
    };

  checkout = url: args: fetched "source" ({ inherit url; rev = args.tag; } // args) (clawd.checkout url args);
  forge = host: args: checkout "https://${host}/${if args.group or null != null then "${args.group}/" else ""}${args.owner}/${args.repo}" args;
in
rec {
  fetchurl = args: fetched (baseNameOf (args.url or (builtins.head args.urls))) args (clawd.download false args);
  fetchzip = args: fetched "source" args (clawd.download true args);
  fetchgit = args: checkout args.url args;
  fetchFromGitHub = args: forge (args.githubBase or "github.com") args;
  fetchFromGitLab = args: forge (args.domain or "gitlab.com") args;
  fetchFromGitea = args: forge args.domain args;
  fetchFromCodeberg = forge "codeberg.org";
}
