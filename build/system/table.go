package system

// row is one package. Its commands start with the one that shows its presence
// ("a|b" for either); a library has none. debian and brew are the package's
// name there if it is not the first of attrs, "$ a command", or a web page.
type row struct{ attrs, commands, debian, brew string }

func table() []row {
	const (
		xcode    = "$ xcode-select --install"
		protoGo  = "$ go install google.golang.org/protobuf/cmd/protoc-gen-go@latest"
		protoRPC = "$ go install google.golang.org/grpc/cmd/protoc-gen-go-grpc@latest"
	)
	return []row{
		// Toolchains.
		{"go", "go gofmt", "https://go.dev/dl/", ""},
		{"nodejs nodejs-slim", "node npm npx", "https://nodejs.org/en/download", "node"},
		{"npm", "npm npx", "", "node"},
		{"cargo", "cargo", "https://rustup.rs", "rust"},
		{"rustc", "rustc", "https://rustup.rs", "rust"},
		{"gcc", "cc|gcc|clang c++ g++", "build-essential", xcode},
		{"clang", "clang clang++ cc", "", xcode},
		{"binutils cctools", "ld ar as nm strip ranlib", "", xcode},
		{"xcbuild", "xcodebuild xcrun", "https://developer.apple.com/xcode/", xcode},
		{"swift", "swift", "swiftlang", xcode},
		{"python3 python python3Minimal python3Full", "python3 python", "", "python"},
		{"jdk jre openjdk jdk11 jdk17 jdk21 jre_headless jdk_headless", "java javac jar", "default-jdk", "openjdk"},
		{"ruby", "ruby gem", "", ""},
		{"perl", "perl", "", ""},
		{"bun", "bun bunx", "https://bun.sh", "oven-sh/bun/bun"},
		{"deno", "deno", "https://deno.com", ""},
		{"uv", "uv uvx", "$ pipx install uv", ""},
		{"pnpm", "pnpm", "$ npm install -g pnpm", ""},
		{"yarn", "yarn", "$ npm install -g yarn", ""},
		{"typescript", "tsc", "$ npm install -g typescript", ""},
		{"node-gyp", "node-gyp", "$ npm install -g node-gyp", "$ npm install -g node-gyp"},

		// Build tools.
		{"gnumake", "make", "make", xcode},
		{"gnupatch patch", "patch", "patch", xcode},
		{"cmake", "cmake", "", ""},
		{"meson", "meson", "", ""},
		{"ninja", "ninja", "ninja-build", ""},
		{"pkg-config pkgconf", "pkg-config", "", "pkgconf"},
		{"protobuf", "protoc", "protobuf-compiler", ""},
		{"protoc-gen-go", "protoc-gen-go", protoGo, protoGo},
		{"protoc-gen-go-grpc", "protoc-gen-go-grpc", protoRPC, protoRPC},

		// The base system.
		{"bash bashInteractive bashNonInteractive", "bash sh", "", ""},
		{"coreutils coreutils-full", "cat base64 basename chmod comm cp cut date dd df dirname du echo env expr false head id " +
			"install ln ls md5sum mkdir mkfifo mktemp mv nl nohup nproc od paste printenv printf pwd readlink realpath rm rmdir " +
			"seq sha256sum shuf sleep sort split stat stty sync tac tail tee test timeout touch tr true tty uname uniq wc whoami yes", "", ""},
		{"findutils", "find xargs", "", ""},
		{"diffutils", "diff cmp", "", ""},
		{"gnused", "sed", "sed", "gnu-sed"},
		{"gnugrep", "grep egrep fgrep", "grep", "grep"},
		{"gawk", "awk|gawk", "", ""},
		{"gnutar", "tar", "tar", "gnu-tar"},
		{"gzip", "gzip gunzip zcat", "", ""},
		{"bzip2", "bzip2 bunzip2", "", ""},
		{"xz", "xz unxz", "xz-utils", ""},
		{"zstd", "zstd", "", ""},
		{"zip", "zip", "", ""},
		{"unzip", "unzip", "", ""},
		{"p7zip", "7z", "p7zip-full", ""},
		{"util-linux utillinux", "getopt column flock hexdump logger script setsid uuidgen", "", ""},
		{"procps", "ps pgrep pkill top free", "", "proctools"},
		{"ncurses", "tput clear", "ncurses-bin", ""},
		{"gettext", "envsubst msgfmt", "", ""},
		{"moreutils", "sponge ts", "", ""},
		{"systemd", "systemctl journalctl", "", ""},

		// Everyday tools.
		{"git gitMinimal gitFull", "git", "", ""},
		{"gh github-cli", "gh", "", ""},
		{"curl curlMinimal curlFull", "curl", "", ""},
		{"wget", "wget", "", ""},
		{"jq", "jq", "", ""},
		{"yq yq-go", "yq", "", ""},
		{"ripgrep", "rg", "", ""},
		{"fd", "fd", "fd-find", ""},
		{"fzf", "fzf", "", ""},
		{"tmux", "tmux", "", ""},
		{"rsync", "rsync", "", ""},
		{"openssh", "ssh scp sftp ssh-keygen", "openssh-client", ""},
		{"openssl", "openssl", "openssl libssl-dev", ""},
		{"gnupg", "gpg", "", ""},
		{"sqlite sqlite-interactive", "sqlite3", "sqlite3 libsqlite3-dev", ""},
		{"postgresql", "psql pg_dump", "postgresql-client", ""},
		{"redis", "redis-cli redis-server", "", ""},
		{"dnsutils dig", "dig nslookup", "", "bind"},
		{"netcat netcat-openbsd netcat-gnu", "nc", "netcat-openbsd", ""},
		{"iproute2", "ip ss", "", "iproute2mac"},
		{"inotify-tools", "inotifywait", "", ""},
		{"libnotify", "notify-send", "libnotify-bin", ""},
		{"xdg-utils", "xdg-open", "", ""},
		{"wl-clipboard", "wl-copy wl-paste", "", ""},
		{"awscli awscli2", "aws", "", ""},
		{"google-cloud-sdk", "gcloud gsutil", "https://cloud.google.com/sdk", "gcloud-cli"},
		{"_1password-cli _1password", "op", "https://1password.com/downloads/command-line", "1password-cli"},
		{"bitwarden-cli", "bw", "$ npm install -g @bitwarden/cli", ""},
		{"watchman", "watchman", "", ""},
		{"chromium", "chromium|chromium-browser|google-chrome", "", ""},

		// Media and documents.
		{"ffmpeg ffmpeg-full ffmpeg-headless", "ffmpeg ffprobe", "", ""},
		{"imagemagick", "magick|convert identify mogrify", "", ""},
		{"poppler-utils poppler_utils", "pdftotext pdftoppm pdfinfo", "", "poppler"},
		{"ghostscript", "gs", "", ""},
		{"graphviz", "dot", "", ""},
		{"pandoc", "pandoc", "", ""},
		{"sox", "sox", "", ""},
		{"tesseract", "tesseract", "tesseract-ocr", ""},
		{"exiftool", "exiftool", "libimage-exiftool-perl", ""},
		{"libreoffice", "soffice|libreoffice", "", ""},
		{"librsvg", "rsvg-convert", "librsvg2-bin", ""},
		{"libxml2", "xmllint", "libxml2-utils libxml2-dev", ""},
		{"alsa-utils", "aplay arecord", "", ""},
		{"openai-whisper", "whisper", "$ pipx install openai-whisper", ""},
		{"whisper-cpp", "whisper-cli", "https://github.com/ggml-org/whisper.cpp", ""},
		{"edge-tts", "edge-tts", "$ pipx install edge-tts", "$ pipx install edge-tts"},

		// Libraries.
		{"zlib", "", "zlib1g-dev", ""},
		{"glibc", "", "libc6-dev", xcode},
		{"alsa-lib", "", "libasound2-dev", ""},
		{"dbus", "", "libdbus-1-dev", ""},
		{"glib", "", "libglib2.0-dev", ""},
		{"gtk3", "", "libgtk-3-dev", "gtk+3"},
		{"icu", "", "libicu-dev", "icu4c"},
		{"pcre2", "", "libpcre2-dev", ""},
		{"readline", "", "libreadline-dev", ""},
		{"udev", "", "libudev-dev", ""},
		{"portaudio", "", "portaudio19-dev", ""},
		{"pcsclite", "", "libpcsclite-dev", "pcsc-lite"},
		{"vips", "", "libvips-dev", ""},
		{"cairo", "", "libcairo2-dev", ""},
		{"pango", "", "libpango1.0-dev", ""},
	}
}
