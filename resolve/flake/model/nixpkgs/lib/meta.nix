lib:
let
  # Nothing that clawd does depends on these, so any name will do.
  labels = builtins.clawd.open { } (name: { inherit name; shortName = name; spdxId = name; members = [ ]; });
in
rec {
  licenses = labels;
  maintainers = labels;
  teams = labels;
  sourceTypes = labels;
  getLicenseFromSpdxId = name: labels.${name};

  fakeHash = "sha256-${lib.fixedWidthString 44 "A" "="}";
  fakeSha256 = lib.fixedWidthString 64 "0" "";
  fakeSha512 = fakeSha256 + fakeSha256;

  getExe' = package: command: "${package}/bin/${command}";
  getExe = package: getExe' package (package.meta.mainProgram or (lib.getName package));
  addMetaAttrs = more: package: package // { meta = package.meta or { } // more; };
  setPrio = _: lib.id;
  hiPrio = lib.id;
  lowPrio = lib.id;
  availableOn = platform: package:
    builtins.elem platform.system (package.meta.platforms or [ platform.system ])
    && !builtins.elem platform.system (package.meta.badPlatforms or [ ]);
}
