# A file set is a source filter: `admits path type` says whether a file is in the
# set, or whether a folder may hold one that is.
lib:
let
  make = admits: { _type = "fileset"; inherit admits; };
  within = folder: path: path == folder || lib.hasPrefix "${folder}/" path;
  admitsOf = set:
    if set ? admits then set.admits
    else if !builtins.pathExists set then throw "lib.fileset: ${toString set} does not exist"
    else path: type: within (toString set) path || (type == "directory" && within path (toString set));
in
rec {
  empty = make (_: _: false);
  unions = sets: let each = map admitsOf sets; in make (path: type: builtins.any (admits: admits path type) each);
  union = x: y: unions [ x y ];
  intersection = x: y: combine x y (_: inY: inY);
  difference = x: y: combine x y (type: inY: type == "directory" || !inY);
  combine = x: y: decide:
    let inX = admitsOf x; inY = admitsOf y;
    in make (path: type: inX path type && decide type (inY path type));
  maybeMissing = path: if builtins.pathExists path then path else empty;

  fileFilter = test: folder: intersection folder (make (path: type: type == "directory" || test {
    inherit type;
    name = baseNameOf path;
    hasExt = extension: lib.hasSuffix ".${extension}" path;
  }));

  # A tree in the store has only what git tracks.
  gitTracked = folder: unions [ folder ];
  gitTrackedWith = _: gitTracked;

  fromSource = source:
    let
      root = toString (source.origSrc or source);
      reaches = path: type:
        !lib.hasPrefix "${root}/" path || (source.filter path type && reaches (dirOf path) "directory");
    in
    if source ? origSrc then intersection root (make reaches) else unions [ root ];

  toSource = { root, fileset }: lib.cleanSourceWith { src = root; filter = admitsOf fileset; };
}
