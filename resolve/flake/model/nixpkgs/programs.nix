# Names that are certain to be programs at the top of nixpkgs, and no Python modules.
[
  "bash" "coreutils" "curl" "fd" "ffmpeg" "ffmpeg-headless" "findutils" "gh" "git" "gnugrep" "gnupg" "gnused" "imagemagick"
  "installShellFiles" "makeWrapper" "nodejs" "openssh" "pandoc" "pkg-config" "python3" "python3Packages" "ripgrep" "rsync"
  "sox" "tmux" "versionCheckHook"
]
