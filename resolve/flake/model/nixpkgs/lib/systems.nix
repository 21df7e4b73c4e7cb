lib:
let
  all = [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ];
  having = part: builtins.filter (lib.hasInfix part) all;
in
{
  flakeExposed = all;
  supported.hydra = all;
  doubles = lib.genAttrs [ "linux" "darwin" "x86_64" "aarch64" "windows" "freebsd" "openbsd" "netbsd" "i686" ] having // {
    inherit all;
    unix = all;
    none = [ ];
    x86 = having "x86_64";
    gnu = having "linux";
  };

  elaborate = given:
    let
      system = given.system or given;
      cpu = builtins.head (lib.splitString "-" system);
      kernel = lib.last (lib.splitString "-" system);
      isDarwin = kernel == "darwin";
      isLinux = kernel == "linux";
      isAarch64 = cpu == "aarch64";
      isx86_64 = cpu == "x86_64";
      config = if isDarwin then "${cpu}-apple-darwin" else "${cpu}-unknown-linux-gnu";
      appleCPU = if isAarch64 then "arm64" else cpu;
    in
    lib.genAttrs [
      "isWindows" "isMinGW" "isCygwin" "isFreeBSD" "isOpenBSD" "isNetBSD" "isBSD" "isSunOS" "isAndroid" "isiOS"
      "isMusl" "isStatic" "isWasm" "isWasi" "isi686" "isx86_32" "isAarch32" "isRiscV" "isRiscV64" "isPower"
      "is32bit" "isBigEndian"
    ] (_: false) // {
      inherit system config isDarwin isLinux isAarch64 isx86_64;
      isMacOS = isDarwin;
      isMacho = isDarwin;
      isElf = isLinux;
      isGnu = isLinux;
      isx86 = isx86_64;
      isAarch = isAarch64;
      isUnix = true;
      is64bit = true;
      isLittleEndian = true;
      darwinArch = appleCPU;
      parsed = { cpu.name = cpu; kernel.name = kernel; };
      uname = { system = if isDarwin then "Darwin" else "Linux"; processor = if isDarwin then appleCPU else cpu; };
      go = { GOOS = kernel; GOARCH = if isAarch64 then "arm64" else "amd64"; };
      node = { platform = kernel; arch = if isAarch64 then "arm64" else "x64"; };
      rust = { rustcTarget = config; rustcTargetSpec = config; cargoShortTarget = config; };
      extensions = { executable = ""; staticLibrary = ".a"; sharedLibrary = if isDarwin then ".dylib" else ".so"; };
      canExecute = other: other.system == system;
      emulatorAvailable = _: true;
      emulator = _: "";
    };
}
