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
      overrideAttrs = change:
        let
          changes = lib.toFunction change package;
          others = removeAttrs changes [ "name" "text" "meta" "passthru" "pname" "version" ];
        in
        if others == { } then writeTextFile (args // changes)
        else clawd.unknown "overriding ${toString (builtins.attrNames others)} of a written file";
    });

  script = destination: name: text: writeTextFile { inherit name text destination; executable = true; };
  inBash = text: "#!${pkgs.runtimeShell}\n${text}\n";
in
rec {
  inherit writeTextFile;
  writeText = name: text: writeTextFile { inherit name text; };
  writeTextDir = path: text: writeTextFile { inherit text; name = baseNameOf path; destination = "/${path}"; };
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
    {
      writeBash = name: text: if builtins.isString text then writeShellScript name text else clawd.unknown "writeBash with options";
      writeBashBin = name: text: if builtins.isString text then writeShellScriptBin name text else clawd.unknown "writeBashBin with options";
      writeJSON = name: value: writeText name (builtins.toJSON value);
      writePython3Bin = name: options: text:
        let python = pkgs.python3.withPackages (lib.toFunction (options.libraries or [ ]));
        in writeScriptBin name "#!${python.interpreter}\n${if builtins.isPath text then builtins.readFile text else text}";
    }
    (name: clawd.unknown "pkgs.writers.${name}");
}
