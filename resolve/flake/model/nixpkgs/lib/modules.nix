# As much of the module system as flake-parts needs: definitions are merged by
# their shape, and options give only their defaults. Types are not checked.
lib:
let
  inherit (builtins) all concatMap filter head isAttrs isList mapAttrs;
  kind = x: x._type or null;
  plain = x: isAttrs x && !(x ? _type) && !(x ? outPath) && !(x ? __functor);
  anyType = builtins.clawd.open { __functor = _: _: anyType; } (_: anyType);

  # The definitions that are switched on, each with its priority.
  active = priority: x:
    if kind x == "merge" then concatMap (active priority) x.contents
    else if kind x == "if" then lib.optionals x.condition (active priority x.content)
    else if kind x == "override" then active x.priority x.content
    else [ { inherit priority; value = x; } ];

  # Moves a module's outer condition onto each attribute, so that it can refer to the result.
  spread = x:
    if kind x == "merge" then concatMap spread x.contents
    else if x ? content && kind x != null then map (mapAttrs (_: content: x // { inherit content; })) (spread x.content)
    else [ x ];

  merge = name: given:
    let
      found = concatMap (active 100) given;
      best = builtins.foldl' lib.min (head found).priority (builtins.catAttrs "priority" found);
      values = builtins.catAttrs "value" (filter (d: d.priority == best) found);
    in
    if found == [ ] then null
    else if all plain values then builtins.zipAttrsWith merge values
    else if all isList values then builtins.concatLists values
    else if all (x: x == head values) (builtins.tail values) then head values
    else builtins.clawd.refuse "the modules define ${name} more than once";

  defaults = option:
    if kind option != "option" then mapAttrs (_: defaults) (lib.optionalAttrs (plain option) option)
    else if option ? default then lib.mkOptionDefault option.default
    else lib.mkMerge [ ];
in
rec {
  mkIf = condition: content: { _type = "if"; inherit condition content; };
  mkMerge = contents: { _type = "merge"; inherit contents; };
  mkOverride = priority: content: { _type = "override"; inherit priority content; };
  mkForce = mkOverride 50;
  mkDefault = mkOverride 1000;
  mkOptionDefault = mkOverride 1500;
  mkBefore = lib.id;
  mkAfter = lib.id;
  mkOption = option: option // { _type = "option"; };
  mkEnableOption = _: mkOption { default = false; };
  literalExpression = lib.id;
  types = anyType;
  importApply = file: import file;

  # Returns the merged config, and `definitions name`, the unmerged values of one attribute.
  evaluate = args: roots:
    let
      given = args // { inherit config lib; };
      load = module:
        let
          source = if lib.isStringLike module then import module else module;
          wanted = mapAttrs (name: _: config._module.args.${name}) (lib.functionArgs source);
          body = if lib.isFunction source then source (wanted // given) else source;
          settings =
            if body ? config || body ? options then body.config or { }
            else removeAttrs body [ "imports" "_file" "_class" "key" ];
        in
        spread settings ++ lib.optional (body ? options) (defaults body.options) ++ concatMap load (body.imports or [ ]);
      sets = concatMap load roots;
      config = builtins.zipAttrsWith merge sets;
    in
    {
      inherit config;
      definitions = name: builtins.catAttrs "value" (concatMap (active 100) (builtins.catAttrs name sets));
    };
}
