(import ./rust.nix).rust-overlay.overlay
