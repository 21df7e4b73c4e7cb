# The builders that write one file whose text is known.
pkgs:
let
  inherit (builtins) clawd;
  lib = import ./lib;

  writeTextFile = { name, text, executable ? false, destination ? "", meta ? { }, passthru ? { }, ... }@args:
    lib.fix (package: passthru // {
      type = "derivation";
      inherit name text passthru;
      inherit (pkgs) system;
      meta = lib.optionalAttrs (executable && lib.hasPrefix "/bin/" destination) { mainProgram = baseNameOf destination; } // meta;
      out = package;
      outPath = clawd.text { inherit name text executable destination; };
      buildCommand = ''
        cp -R "${package}" "$out"
        chmod -R u+w "$out"
      '';
      overrideAttrs = change:
        let
          changes = lib.toFunction change package;
          others = removeAttrs changes [ "name" "text" "meta" "passthru" "pname" "version" ];
        in
        if others == { } then writeTextFile (args // changes)
        else if changes ? buildCommand && !(changes ? text) then
          pkgs.stdenv.mkDerivation ({ inherit name passthru; inherit (package) meta; } // changes)
        else clawd.unknown "overriding ${toString (builtins.attrNames others)} of a written file";
    });

  script = destination: name: text: writeTextFile { inherit name text destination; executable = true; };
  inBash = text: "#!${pkgs.runtimeShell}\n${text}\n";

  interpreters = {
    writeBash = _: pkgs.runtimeShell;
    writeDash = _: "${pkgs.dash}/bin/dash";
    writePython3 = libraries: (pkgs.python3.withPackages (lib.toFunction libraries)).interpreter;
    writeJS = libraries: if libraries == [ ] then "${pkgs.nodejs}/bin/node" else clawd.unknown "writeJS with libraries";
  };
  # One of pkgs.writers. Its options may be left out, and its text may be a file.
  writer = inBin: interpreter: name: next:
    let
      destination = if inBin then "/bin/${name}" else lib.optionalString (lib.hasPrefix "/" name) name;
      write = options: text:
        if options.makeWrapperArgs or [ ] != [ ] then clawd.unknown "a writer's makeWrapperArgs"
        else script destination (baseNameOf name)
          "#!${interpreter (options.libraries or [ ])}\n${if builtins.isString text then text else builtins.readFile text}";
    in
    if lib.isStringLike next then write { } next else write next;
in
rec {
  inherit writeTextFile;
  writeText = name: text: writeTextFile { inherit name text; };
  writeTextDir = path: text: writeTextFile { inherit text; name = baseNameOf path; destination = "/${path}"; };
  concatTextFile = { files, ... }@args: writeTextFile (removeAttrs args [ "files" ] // { text = lib.concatMapStrings builtins.readFile files; });
  writeScript = script "";
  writeScriptBin = name: script "/bin/${name}" name;
  writeShellScript = name: text: writeScript name (inBash text);
  writeShellScriptBin = name: text: writeScriptBin name (inBash text);

  writeShellApplication =
    { name, text, runtimeInputs ? [ ], runtimeEnv ? null, bashOptions ? [ "errexit" "nounset" "pipefail" ], inheritPath ? true, ... }@args:
    writeTextFile (builtins.intersectAttrs { meta = null; passthru = null; } args // {
      inherit name;
      executable = true;
      destination = "/bin/${name}";
      text = inBash (lib.concatLines (
        map (option: "set -o ${option}") bashOptions
        ++ lib.mapAttrsToList (key: value: "${lib.toShellVar key value}\nexport ${key}") (lib.defaultTo { } runtimeEnv)
        ++ lib.optional (runtimeInputs != [ ] || !inheritPath)
          ''export PATH="${lib.makeBinPath (lib.flatten runtimeInputs)}${lib.optionalString inheritPath ":$PATH"}"''
      ) + text);
    });

  formats = clawd.open (lib.genAttrs [ "json" "yaml" ] (_: _: { generate = writers.writeJSON; }))
    (name: clawd.unknown "pkgs.formats.${name}");
  writers = clawd.open
    (lib.concatMapAttrs (name: interpreter: { ${name} = writer false interpreter; "${name}Bin" = writer true interpreter; }) interpreters
    // { writeJSON = name: value: writeText name (builtins.toJSON value); inherit writeText; })
    (name: clawd.unknown "pkgs.writers.${name}");
}
