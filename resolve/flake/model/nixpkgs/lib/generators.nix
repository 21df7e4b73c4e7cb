# Settings and command lines as text.
lib:
let
  inherit (builtins) concatStringsSep isBool isList;
  plain = value: if isBool value || value == null then builtins.toJSON value else toString value;
in
{
  generators = rec {
    toJSON = _: builtins.toJSON;
    toYAML = toJSON;
    mkValueStringDefault = _: plain;
    mkKeyValueDefault = { mkValueString ? plain }: separator: name: value:
      lib.escape [ separator ] name + separator + mkValueString value;
    toKeyValue = { mkKeyValue ? mkKeyValueDefault { } "=", listsAsDuplicateKeys ? false, indent ? "" }: set:
      lib.concatLines (lib.concatLists (lib.mapAttrsToList
        (name: value: map (x: indent + mkKeyValue name x) (if listsAsDuplicateKeys then lib.toList value else [ value ])) set));
    toINI = { mkSectionName ? lib.escape [ "[" "]" ], ... }@options: sections: concatStringsSep "\n" (lib.mapAttrsToList
      (name: set: "[${mkSectionName name}]\n" + toKeyValue (removeAttrs options [ "mkSectionName" ]) set) sections);
  };

  cli = rec {
    toGNUCommandLine = options: set:
      let
        words = name: value:
          let flag = (if lib.stringLength name == 1 then "-" else "--") + name;
          in
          if isList value then builtins.concatMap (x: [ flag (plain x) ]) value
          else if isBool value || value == null then lib.optional (value == true) flag
          else [ flag (plain value) ];
      in
      if options != { } then builtins.clawd.unknown "toGNUCommandLine with options"
      else lib.concatLists (lib.mapAttrsToList words set);
    toGNUCommandLineShell = options: set: lib.escapeShellArgs (toGNUCommandLine options set);
  };
}
