(import ../../nixpkgs/lib).platforms.linux
