(import ./rust.nix).naersk.naersk
