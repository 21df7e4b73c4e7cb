lib: rec {
  inherit (builtins) all any concatLists concatMap elem elemAt filter foldl' genList groupBy head
    isList length map partition sort tail;

  singleton = x: [ x ];
  toList = x: if isList x then x else [ x ];
  optional = wanted: x: optionals wanted [ x ];
  optionals = wanted: xs: if wanted then xs else [ ];
  forEach = lib.flip map;
  foldl = foldl';
  foldr = f: end: xs: foldl' (lib.flip f) end (reverseList xs);
  fold = foldr;
  imap0 = f: xs: genList (at: f at (elemAt xs at)) (length xs);
  imap1 = f: imap0 (at: f (at + 1));
  flatten = x: if isList x then concatLists (map flatten x) else [ x ];
  remove = unwanted: filter (x: x != unwanted);
  count = test: xs: length (filter test xs);
  findFirst = test: fallback: xs:
    let from = at: if at == length xs then fallback else if test (elemAt xs at) then elemAt xs at else from (at + 1);
    in from 0;
  findFirstIndex = test: fallback: xs: findFirst (at: test (elemAt xs at)) fallback (range 0 (length xs - 1));
  range = low: high: genList (builtins.add low) (lib.max 0 (high - low + 1));
  replicate = times: x: genList (_: x) times;
  reverseList = xs: imap1 (at: _: elemAt xs (length xs - at)) xs;
  sublist = start: size: xs: genList (at: elemAt xs (start + at)) (lib.max 0 (lib.min size (length xs - start)));
  take = sublist 0;
  drop = size: xs: sublist size (length xs) xs;
  takeEnd = size: xs: drop (lib.max 0 (length xs - size)) xs;
  dropEnd = size: xs: take (length xs - size) xs;
  last = xs: head (takeEnd 1 xs);
  init = xs: reverseList (tail (reverseList xs));
  unique = foldl' (seen: x: seen ++ optional (!elem x seen) x) [ ];
  intersectLists = allowed: filter (lib.flip elem allowed);
  subtractLists = banned: filter (x: !elem x banned);
  zipListsWith = f: xs: ys: imap0 (at: x: f x (elemAt ys at)) (take (length ys) xs);
  zipLists = zipListsWith (fst: snd: { inherit fst snd; });
  sortOn = key: sort (x: y: key x < key y);
  allUnique = xs: length (unique xs) == length xs;
  uniqueStrings = xs: builtins.attrNames (groupBy lib.id xs);
  mutuallyExclusive = xs: ys: intersectLists xs ys == [ ];
  ifilter0 = test: xs: concatLists (imap0 (at: x: optional (test at x) x) xs);
  groupBy' = f: start: key: xs: builtins.mapAttrs (_: foldl' f start) (groupBy key xs);
  findSingle = test: none: several: xs:
    let found = filter test xs; in if found == [ ] then none else if tail found == [ ] then head found else several;
  compareLists = compare: xs: ys:
    findFirst (order: order != 0) (lib.compare (length xs) (length ys)) (zipListsWith compare xs ys);
  naturalSort =
    let
      pieces = text: map (x: if isList x then lib.toInt (head x) else x) (builtins.split "([0-9]+)" text);
    in
    sort (x: y: compareLists lib.compare (pieces x) (pieces y) < 0);
}
