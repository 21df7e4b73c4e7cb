(import ../../nixpkgs/lib).platforms.darwin
