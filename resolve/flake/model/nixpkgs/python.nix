# One version of Python, such as "python312", and its package set. The interpreter
# and the modules that nixpkgs has are the machine's; the flake's own are built.
pkgs: attr:
let
  lib = import ./lib;
  machine = import ./machine.nix;
  sitePackages = "lib/python3/site-packages";

  python = machine
    {
      inherit sitePackages withPackages;
      interpreter = "${python}/bin/python3";
      executable = "python3";
      pkgs = packages;
      pythonOnBuildForHost = python;
    }
    attr;

  members = {
    inherit python callPackage;
    buildPythonApplication = build;
    buildPythonPackage = build;
    toPythonApplication = lib.id;
    toPythonModule = lib.id;
    pythonOlder = _: builtins.clawd.unknown "a test of Python's version (pythonOlder)";
    pythonAtLeast = _: builtins.clawd.unknown "a test of Python's version (pythonAtLeast)";
  }
  # Their work is to check a build, or to loosen versions that are not enforced here.
  // lib.genAttrs [ "pythonRelaxDepsHook" "pythonImportsCheckHook" "pytestCheckHook" "wrapPython" ] (_: null)
  // lib.getAttrs (import ./programs.nix) pkgs;
  packages = machine members "${lib.removeSuffix "Minimal" (lib.removeSuffix "Full" attr)}Packages";
  # Its parameters name both modules and programs, and only their use tells which.
  callPackage = lib.callPackageWith (builtins.clawd.open (pkgs // members) (name: machine { asModule = packages.${name}; } name));
  has = name: input: builtins.isAttrs input && builtins.clawd.defines name input;
  asModules = inputs: map (input: if has "asModule" input then input.asModule else input) (lib.flatten inputs);

  # The modules among some inputs that the flake builds, and those that they need in turn.
  ownModules = inputs: lib.unique (builtins.concatMap
    (input: lib.optionals (has "ownModules" input) ([ input ] ++ input.ownModules))
    (lib.flatten inputs));
  modulePath = inputs: lib.makeSearchPath sitePackages (ownModules inputs);

  withPackages = choose:
    let
      modules = asModules (choose packages);
      env = pkgs.symlinkJoin {
        name = "python3-env";
        paths = [ python ] ++ modules;
        postBuild = lib.optionalString (ownModules modules != [ ]) ''
          rm -f "$out"/bin/python "$out"/bin/python3
          makeWrapper "${python.interpreter}" "$out/bin/python3" --set PYTHONDONTWRITEBYTECODE 1 --prefix PYTHONPATH : "${modulePath modules}"
          ln -s python3 "$out/bin/python"
        '';
        passthru = { interpreter = "${env}/bin/python3"; inherit python sitePackages; pkgs = packages; };
        meta.mainProgram = "python3";
      };
    in
    env;

  build = given: pkgs.stdenv.mkDerivation (final:
    let
      attrs = lib.toFunction given final;
      format = if attrs.pyproject or null == false then "other" else lib.defaultTo "pyproject" (attrs.format or null);
      runtime = final.propagatedBuildInputs;
      backend = asModules (attrs.build-system or [ ]);
      wheel = lib.escapeShellArg (attrs.src.name or (baseNameOf attrs.src));
      # Python shows a script's own name in its usage, so one that pip wrote keeps it.
      wrap = if format == "other" then ''wrapProgram "$program"'' else
        ''mkdir -p "$out/libexec"; mv "$program" "$out/libexec/"; makeWrapper "$out/libexec/''${program##*/}" "$program"'';
      phase = name: script: attrs.${name} or (if format == "other" then null else script);
    in
    removeAttrs attrs [
      "build-system" "dependencies" "optional-dependencies" "pythonPath" "pythonImportsCheck" "disabled"
      "disabledTests" "disabledTestPaths" "pytestFlags" "pytestFlagsArray" "pythonRelaxDeps" "pythonRemoveDeps"
    ] // {
      propagatedBuildInputs = asModules [ python (attrs.propagatedBuildInputs or [ ]) (attrs.dependencies or [ ]) (attrs.pythonPath or [ ]) ];
      nativeBuildInputs = asModules (attrs.nativeBuildInputs or [ ]);
      buildInputs = attrs.buildInputs or [ ] ++ backend;
      SETUPTOOLS_SCM_PRETEND_VERSION = attrs.version or null;
      PYTHONDONTWRITEBYTECODE = 1;
      dontUnpack = attrs.dontUnpack or (format == "wheel");
      configurePhase = phase "configurePhase" "runHook preConfigure; runHook postConfigure";
      buildPhase = phase "buildPhase" ''
        runHook preBuild
        ${if format == "wheel" then ''mkdir -p dist && cp "$src" dist/${wheel}'' else ''
          PYTHONPATH="${modulePath [ backend runtime (attrs.nativeBuildInputs or [ ]) ]}" \
            "${python.interpreter}" -m pip wheel ${offline} --no-build-isolation --wheel-dir dist .''}
        runHook postBuild
      '';
      installPhase = phase "installPhase" ''
        runHook preInstall
        "${python.interpreter}" -m pip install ${offline} --no-compile --target "$out/${sitePackages}" dist/*.whl
        if [ -d "$out/${sitePackages}/bin" ]; then
          mkdir -p "$out/bin"
          mv "$out/${sitePackages}"/bin/* "$out/bin/"
          sed -i '1s|^#!.*/python[0-9.]*$|#!${python.interpreter}|' "$out"/bin/*
        fi
        runHook postInstall
      '';
      postFixup = lib.optionalString (!(attrs.dontWrapPythonPrograms or false)) ''
        for program in "$out"/bin/*; do
          if [ -f "$program" ] && [ -x "$program" ]; then
            ${wrap} --set PYTHONDONTWRITEBYTECODE 1 --prefix PATH : "${lib.makeBinPath (lib.flatten runtime)}" \
              --prefix PYTHONPATH : "${lib.concatStringsSep ":" (lib.remove "" [ "$out/${sitePackages}" (modulePath runtime) ])}" \
              ${toString (attrs.makeWrapperArgs or [ ])}
          fi
        done
      '' + attrs.postFixup or "";
      passthru = attrs.passthru or { } // {
        ownModules = ownModules runtime;
        overridePythonAttrs = change: build (attrs // lib.toFunction change attrs);
        optional-dependencies = attrs.optional-dependencies or { };
      };
    });
  offline = "--isolated --no-index --no-deps --no-cache-dir --disable-pip-version-check";
in
{ inherit python packages; }
