lib:
let
  inherit (builtins) filter genList head length;
  quoteEach = special: map (char: "\\${char}") special;
  small = "abcdefghijklmnopqrstuvwxyz";
  capital = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
in
rec {
  inherit (builtins) compareVersions concatStringsSep isString match replaceStrings split stringLength substring
    toJSON fromJSON parseDrvName splitVersion hashString unsafeDiscardStringContext;

  concatStrings = concatStringsSep "";
  concatMapStringsSep = separator: f: xs: concatStringsSep separator (map f xs);
  concatMapStrings = concatMapStringsSep "";
  concatImapStringsSep = separator: f: xs: concatStringsSep separator (lib.imap1 f xs);
  concatImapStrings = concatImapStringsSep "";
  concatMapAttrsStringSep = separator: f: set: concatStringsSep separator (lib.mapAttrsToList f set);
  concatLines = concatMapStrings (line: "${line}\n");
  join = concatStringsSep;
  intersperse = separator: xs: lib.drop 1 (builtins.concatMap (x: [ separator x ]) xs);
  optionalString = wanted: text: if wanted then text else "";
  isStringLike = x: isString x || builtins.isPath x || x ? outPath || x ? __toString;

  hasPrefix = start: text: substring 0 (stringLength start) text == start;
  hasSuffix = end: text: substring (lib.max 0 (stringLength text - stringLength end)) (stringLength text) text == end;
  hasInfix = part: text: part == "" || replaceStrings [ part ] [ "" ] "${text}" != "${text}";
  removePrefix = start: text:
    if hasPrefix start text then substring (stringLength start) (stringLength text) text else text;
  removeSuffix = end: text:
    if hasSuffix end text then substring 0 (stringLength text - stringLength end) text else text;
  replaceString = old: new: replaceStrings [ old ] [ new ];
  splitString = separator: text: filter isString (split (escapeRegex separator) (toString text));
  stringToCharacters = text: genList (at: substring at 1 text) (stringLength text);
  stringAsChars = f: text: concatMapStrings f (stringToCharacters text);
  lowerChars = stringToCharacters small;
  upperChars = stringToCharacters capital;
  toLower = replaceStrings upperChars lowerChars;
  toUpper = replaceStrings lowerChars upperChars;
  toSentenceCase = text: toUpper (substring 0 1 text) + toLower (substring 1 (stringLength text) text);
  sanitizeDerivationName = text:
    let name = concatMapStrings (part: if isString part then part else "-") (split "[^[:alnum:]+._?=-]+" (head (match "\\.*(.*)" text)));
    in if name == "" then "unknown" else substring (lib.max 0 (stringLength name - 207)) 207 name;
  trim = text: toString (match "[[:space:]]*(.*[^[:space:]])[[:space:]]*" text);
  fileContents = file: removeSuffix "\n" (builtins.readFile file);
  fixedWidthString = width: filler: text:
    concatStrings (lib.replicate ((width - stringLength text) / stringLength filler) filler) + text;
  fixedWidthNumber = width: number: fixedWidthString width "0" (toString number);
  toInt = toIntBase10;
  toIntBase10 = text:
    let parts = match "(-?)0*([0-9]+)" (trim text);
    in if parts == null then throw "${toJSON text} is not an integer" else fromJSON (concatStrings parts);

  escape = special: replaceStrings special (quoteEach special);
  escapeRegex = escape (stringToCharacters "\\[{()^$?*+|.");
  escapeXML = replaceStrings [ "&" "<" ">" "\"" "'" ] [ "&amp;" "&lt;" "&gt;" "&quot;" "&apos;" ];
  escapeURL = text:
    if match "[ -~]*" text == null then builtins.clawd.unknown "lib.escapeURL beyond ASCII"
    else replaceStrings (stringToCharacters " !\"#$%&'()*+,/:;<=>?@[\\]^`{|}")
      (map (code: "%${code}") (splitString " " "20 21 22 23 24 25 26 27 28 29 2A 2B 2C 2F 3A 3B 3C 3D 3E 3F 40 5B 5C 5D 5E 60 7B 7C 7D")) text;
  escapeShellArg = word:
    if match "[A-Za-z0-9,._+:@%/-]+" (toString word) != null && !hasInfix "/clawd/" (toString word) then toString word
    else "'${replaceString "'" "'\\''" (toString word)}'";
  escapeShellArgs = concatMapStringsSep " " escapeShellArg;
  toShellVar = name: value:
    if builtins.isList value then "declare -a ${name}=(${escapeShellArgs value})" else "${name}=${escapeShellArg value}";
  toShellVars = concatMapAttrsStringSep "\n" toShellVar;

  makeSearchPath = folder: packages: concatMapStringsSep ":" (p: "${p}/${folder}") (lib.remove null packages);
  makeSearchPathOutput = _: makeSearchPath;
  makeBinPath = makeSearchPath "bin";
  makeLibraryPath = makeSearchPath "lib";
  makeIncludePath = makeSearchPath "include";

  enableFeature = on: name: if on then "--enable-${name}" else "--disable-${name}";
  withFeature = on: name: if on then "--with-${name}" else "--without-${name}";
  mesonOption = name: value: "-D${name}=${value}";
  mesonBool = name: on: mesonOption name (lib.boolToString on);
  mesonEnable = name: on: mesonOption name (if on then "enabled" else "disabled");
  cmakeBool = name: on: "-D${name}:BOOL=${if on then "TRUE" else "FALSE"}";
  cmakeFeature = name: value: "-D${name}:STRING=${value}";

  getName = x: if isString x then (builtins.parseDrvName x).name else x.pname or (getName x.name);
  getVersion = x: if isString x then (builtins.parseDrvName x).version else x.version or (getVersion x.name);
  versionOlder = x: y: compareVersions x y < 0;
  versionAtLeast = x: y: compareVersions x y >= 0;
  versions = rec {
    inherit splitVersion compareVersions;
    major = version: head (splitVersion version);
    minor = version: builtins.elemAt (splitVersion version) 1;
    patch = version: builtins.elemAt (splitVersion version) 2;
    majorMinor = version: concatStringsSep "." (lib.take 2 (splitVersion version));
    pad = size: version:
      let parts = splitVersion version;
      in concatStringsSep "." (genList (at: if at < length parts then builtins.elemAt parts at else "0") size);
  };
}
