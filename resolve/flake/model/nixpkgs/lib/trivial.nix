lib: rec {
  inherit (builtins) add sub mul div floor ceil lessThan seq deepSeq trace pathExists readFile genericClosure
    isBool isInt isFloat isPath bitAnd bitOr bitXor fromTOML typeOf tryEval readDir readFileType hashFile
    toString baseNameOf dirOf placeholder addErrorContext;

  id = x: x;
  const = x: _: x;
  flip = f: x: y: f y x;
  pipe = builtins.foldl' (value: step: step value);
  concat = x: y: x ++ y;
  and = x: y: x && y;
  "or" = x: y: x || y;
  xor = x: y: x != y;
  min = x: y: if y < x then y else x;
  max = x: y: if x < y then y else x;
  mod = x: y: x - y * builtins.div x y;
  compare = x: y: if x == y then 0 else if x < y then -1 else 1;
  boolToString = builtins.toJSON;
  boolToYesNo = yes: if yes then "yes" else "no";
  mergeAttrs = x: y: x // y;
  mapNullable = f: x: if x == null then x else f x;
  defaultTo = fallback: x: if x == null then fallback else x;
  importJSON = file: builtins.fromJSON (readFile file);
  importTOML = file: fromTOML (readFile file);
  inNixShell = false;

  # A package of the machine can be called, to say that it is not a builder; it is no function.
  isFunction = f: builtins.isFunction f || (f ? __functor && !lib.isDerivation f);
  functionArgs = f: if builtins.isFunction f then builtins.functionArgs f else f.__functionArgs or (functionArgs (f.__functor f));
  setFunctionArgs = f: names: { __functor = _: f; __functionArgs = names; };
  toFunction = x: if isFunction x then x else _: x;

  warn = _: id;
  info = warn;
  warnIf = _: warn;
  warnIfNot = warnIf;
  traceIf = warnIf;
  traceVal = id;
  traceSeq = warn;
  traceValSeq = id;
  traceValFn = warn;
  warnOnInstantiate = warn;
  throwIf = bad: message: if bad then throw message else id;
  throwIfNot = good: throwIf (!good);
  assertMsg = good: message: throwIfNot good message true;
  assertOneOf = name: value: allowed:
    assertMsg (builtins.elem value allowed) "${name} is ${builtins.toJSON value}, not one of ${builtins.toJSON allowed}";

  fix = f: let result = f result; in result;
  extends = layer: f: final: let below = f final; in below // layer final below;
  composeExtensions = lower: upper: final: prev:
    let changes = lower final prev; in changes // upper final (prev // changes);
  composeManyExtensions = builtins.foldl' composeExtensions (_: _: { });
  makeExtensible = f: fix (final: f final // { extend = layer: makeExtensible (extends layer f); });

  makeOverridable = f: args:
    let
      result = f args;
      override = change: makeOverridable f (args // toFunction change args);
      overrideAttrs = change: makeOverridable (again: (f again).overrideAttrs change) args;
    in
    if builtins.isFunction result then setFunctionArgs result (functionArgs result) // { inherit override; }
    else if !builtins.isAttrs result then result
    else result // { inherit override; } // lib.optionalAttrs (result ? overrideAttrs) { inherit overrideAttrs; };

  # An open scope answers to every name, so a parameter that has a default is
  # filled only from what the scope really defines.
  callPackageWith = scope: source: given:
    let
      f = if isFunction source then source else import source;
      wanted = functionArgs f;
      required = lib.filterAttrs (name: hasDefault: !hasDefault && scope ? ${name}) wanted;
      defined = lib.filterAttrs (name: _: builtins.clawd.defines name scope) wanted;
    in
    makeOverridable f (builtins.mapAttrs (name: _: scope.${name}) (required // defined) // given);
  callPackagesWith = callPackageWith;

  extendMkDerivation = { constructDrv, extendDrvArgs, excludeDrvArgNames ? [ ], transformDrv ? id, ... }: given:
    transformDrv (constructDrv (final:
      let args = toFunction given final; in removeAttrs args excludeDrvArgNames // extendDrvArgs final args));

  makeScope = newScope: f: fix (scope: f scope // {
    callPackage = newScope scope;
    newScope = more: newScope (scope // more);
    overrideScope = layer: makeScope newScope (extends layer f);
    packages = f;
  });
}
