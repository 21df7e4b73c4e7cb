# python3.withPackages: the machine's Python, and each module as a need of its own.
python: modules:
let
  pkgs = import ./. { };
  self = pkgs.symlinkJoin {
    name = "python3-env";
    paths = [ python ] ++ modules;
    passthru = { interpreter = "${self}/bin/python3"; inherit python; inherit (python) pkgs sitePackages; };
    meta.mainProgram = "python3";
  };
in
self
