{
  description = "Simulated phone calls, through a background server";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";

  outputs = { self, nixpkgs }:
    let
      systems = [ "aarch64-darwin" "aarch64-linux" "x86_64-darwin" "x86_64-linux" ];
      version = "1.0.0";
    in
    {
      packages = nixpkgs.lib.genAttrs systems (system: {
        default = nixpkgs.legacyPackages.${system}.buildGoModule {
          pname = "voicecall";
          inherit version;
          src = ./.;
          vendorHash = null;
          env.CGO_ENABLED = 0;
          ldflags = [ "-X main.version=${version}" ];
        };
      });

      clawdbotPlugin = system: {
        name = "voice-call";
        skills = [ ./skills/voice-call ];
        packages = [ self.packages.${system}.default ];
        needs = {
          stateDirs = [ ".config/voice-call" ];
          requiredEnv = [ "TWILIO_ACCOUNT_SID" "TWILIO_AUTH_TOKEN" ];
        };
      };
    };
}
