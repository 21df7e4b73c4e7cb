# The builders that run phases. Go code turns their attributes into a recipe.
pkgs:
let
  inherit (builtins) clawd;
  lib = import ./lib;

  # `kind` names the default phases. `given` is a set, or a function of the final attributes.
  builder = kind: given:
    let
      overrideAttrs = change: builder kind (final:
        let
          old = lib.toFunction given final;
          first = lib.toFunction change old;
        in
        old // (if lib.isFunction first then change final old else first));
      attrsWith = finalPackage: lib.fix (attrs:
        lib.toFunction given ({ name = nameOf attrs; } // attrs // { inherit finalPackage overrideAttrs; }));
      nameOf = attrs: attrs.pname + lib.optionalString (attrs ? version) "-${toString attrs.version}";

      packageAt = outPath: lib.fix (package:
        let attrs = attrsWith package; in
        { name = nameOf attrs; meta = { }; passthru = { }; buildInputs = [ ]; nativeBuildInputs = [ ]; outputs = [ "out" ]; }
        // attrs
        // lib.genAttrs (attrs.outputs or [ "out" ]) (_: package)
        // attrs.passthru or { }
        // { type = "derivation"; inherit outPath overrideAttrs; inherit (pkgs) system; drvPath = outPath; });
    in
    packageAt (clawd.derive kind pkgs.system (attrsWith (packageAt (placeholder "out"))));

  # The toolchain is the machine's, so overriding it changes nothing, except that Node has a least version.
  go = lib.makeOverridable (_: builder "go") { };
  rustPlatform = clawd.open { buildRustPackage = lib.makeOverridable (_: builder "cargo") { }; }
    (name: import ./machine.nix { } "rustPlatform.${name}");
  npm = lib.makeOverridable
    (tools: given: builder "npm" (final: builtins.intersectAttrs { nodejs = null; } tools // lib.toFunction given final))
    { };

  stdenv = lib.getAttrs [ "isDarwin" "isLinux" "isAarch64" "isAarch32" "isx86_64" "isi686" "is64bit" "isFreeBSD" "isCygwin" "system" ]
    pkgs.hostPlatform // {
    inherit (pkgs) hostPlatform buildPlatform targetPlatform;
    mkDerivation = builder "plain";
    shell = pkgs.runtimeShell;
    cc = import ./machine.nix { cc = stdenv.cc; targetPrefix = ""; isClang = stdenv.isDarwin; isGNU = stdenv.isLinux; } "stdenv.cc";
  };

  runCommand = name: attrs: buildCommand: builder "plain" ({ inherit name buildCommand; } // attrs);
  placeholders = vars: lib.flatten (lib.mapAttrsToList
    (name: value: lib.optionals (value != null) [ "--replace-fail" "@${name}@" (toString value) ]) vars);
  substitute = { src, substitutions ? [ ], name ? baseNameOf src, dir ? null, isExecutable ? false, ... }@attrs:
    let target = "\"$out\"" + lib.optionalString (dir != null) "/${lib.escapeShellArg "${dir}/${name}"}";
    in runCommand name (removeAttrs attrs [ "src" "substitutions" ]) ''
      ${lib.optionalString (dir != null) ''mkdir -p "$out"/${lib.escapeShellArg dir}''}
      substitute ${lib.escapeShellArg src} ${target} ${lib.escapeShellArgs substitutions}
      ${lib.optionalString isExecutable "chmod +x ${target}"}
      runHook postInstall
    '';
  join = attrs: builder "join" (removeAttrs attrs [ "postBuild" ] // { buildCommand = attrs.postBuild or ""; });
in
lib.genAttrs (map (minor: "buildGo1${toString minor}Module") (lib.range 17 40)) (_: go)
// lib.genAttrs [ "stdenv" "stdenvNoCC" "gccStdenv" "clangStdenv" ] (_: stdenv)
// lib.genAttrs [ "runCommand" "runCommandLocal" "runCommandCC" "runCommandNoCC" "runCommandNoCCLocal" ] (_: runCommand)
// {
  inherit rustPlatform;
  makeRustPlatform = _: rustPlatform;
  buildGoModule = go;
  buildGoLatestModule = go;
  buildNpmPackage = npm;
  runCommandWith = attrs: runCommand attrs.name (attrs.derivationArgs or { });
  applyPatches = attrs: builder "plain" ({ name = "source"; } // attrs // {
    dontConfigure = true;
    dontBuild = true;
    dontFixup = true;
    installPhase = ''mkdir -p "$out" && cp -R . "$out/"'';
  });

  replaceVars = src: vars: substitute { inherit src; substitutions = placeholders vars; };
  replaceVarsWith = attrs: substitute (removeAttrs attrs [ "replacements" ] // { substitutions = placeholders attrs.replacements; });
  inherit substitute;
  substituteAll = attrs: substitute (attrs // {
    substitutions = lib.flatten (lib.mapAttrsToList (name: value: [ "--replace-quiet" "@${name}@" (toString value) ])
      (removeAttrs attrs [ "src" "dir" "isExecutable" "postInstall" "meta" "passthru" ] // { out = placeholder "out"; }));
  });
  linkFarmFromDrvs = name: packages: pkgs.linkFarm name (map (path: { inherit (path) name; inherit path; }) packages);
  linkFarm = name: entries: runCommand name { } (lib.concatLines ([ ''mkdir -p "$out"'' ] ++ map
    (entry: ''mkdir -p "$out"/${lib.escapeShellArg (dirOf entry.name)} && ln -s ${lib.escapeShellArg entry.path} "$out"/${lib.escapeShellArg entry.name}'')
    (if builtins.isList entries then entries else lib.mapAttrsToList (name: path: { inherit name path; }) entries)));

  symlinkJoin = attrs: if attrs ? stripPrefix then clawd.unknown "symlinkJoin's stripPrefix" else join attrs;
  buildEnv = attrs:
    if attrs.extraPrefix or "" != "" then clawd.unknown "buildEnv's extraPrefix"
    else if lib.intersectLists [ "/" "/bin" "/bin/" ] (attrs.pathsToLink or [ "/" ]) == [ ] then clawd.unknown "buildEnv without /bin"
    else join (removeAttrs attrs [ "pathsToLink" "ignoreCollisions" "extraOutputsToInstall" ]);
}
