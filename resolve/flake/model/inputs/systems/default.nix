(import ../../nixpkgs/lib).platforms.all
