# The phases of a build, as nixpkgs' stdenv names and orders them. Commands that
# start with an underscore and are not defined here are builtins: see run.go.
set -e -o pipefail
shopt -s nullglob

_isFunction() { [ "$(type -t "$1")" = function ]; }

# printf -v
_printfTo() {
	local _text
	_text=$(printf "${@:2}" && echo .)
	eval "$1=\${_text%.}"
}

runHook() {
	if _isFunction "$1"; then "$1"; else eval "${!1}"; fi
	if [ "$1" = postConfigure ] && [ -n "${_pnpmHook:-}" ] && [ -z "${dontPnpmConfigure:-}" ]; then pnpmConfigHook; fi
}

stripHash() {
	local base="${1%/}"
	echo "${base##*/}"
}

addToSearchPath() {
	if [ -d "$2" ]; then
		local old=${!1}
		export "$1=${old:+$old:}$2"
	fi
}

# Prebuilt programs already name this machine's own loader and libraries.
autoPatchelf() { :; }
addAutoPatchelfSearchPath() { :; }

unpackPhase() {
	runHook preUnpack
	local file dirs
	if [ -z "${srcs:-${src:-}}" ]; then
		echo "the recipe has no src; it should set dontUnpack" >&2
		return 1
	fi
	for file in ${srcs:-$src}; do
		if [ -n "${unpackCmd:-}" ] && [ ! -d "$file" ]; then
			curSrc=$file
			eval "$unpackCmd"
		else
			unpackFile "$file"
		fi
	done
	if [ -n "${setSourceRoot:-}" ]; then
		eval "$setSourceRoot"
	elif [ -z "${sourceRoot:-}" ]; then
		dirs=(*/)
		if [ "${#dirs[@]}" = 1 ]; then sourceRoot=${dirs[0]%/}; else sourceRoot=.; fi
	elif [ ! -d "$sourceRoot" ] && [ -d source ]; then
		# A folder is always unpacked as "source", whatever Nix would call it.
		case $sourceRoot in */*) sourceRoot=source/${sourceRoot#*/} ;; *) sourceRoot=source ;; esac
	fi
	runHook postUnpack
}

patchPhase() {
	runHook prePatch
	local file
	for file in ${patches:-}; do
		echo "applying patch $file"
		case $file in
		*.gz) gzip -dc "$file" ;;
		*.bz2) bzip2 -dc "$file" ;;
		*.xz) xz -dc "$file" ;;
		*) cat "$file" ;;
		esac | patch ${patchFlags:--p1}
	done
	runHook postPatch
}

_hasMakefile() { [ -n "${makefile:-}" ] || [ -e Makefile ] || [ -e makefile ] || [ -e GNUmakefile ]; }
_make() { make ${makefile:+-f "$makefile"} ${makeFlags[*]:-} "${makeFlagsArray[@]}" "$@"; }

# Each builder has _<builder>Configure, Build and Install. One with dependencies
# also has Setup, which runs once they are fetched, whatever the phases are.
_makeConfigure() {
	if [ -z "${configureScript:-}" ] && [ -x ./configure ]; then configureScript=./configure; fi
	if [ -n "${configureScript:-}" ]; then
		if [ -z "${dontAddPrefix:-}" ]; then configureFlags="${prefixKey:---prefix=}$prefix ${configureFlags[*]:-}"; fi
		$configureScript ${configureFlags[*]:-} "${configureFlagsArray[@]}"
	fi
}
_makeBuild() {
	if _hasMakefile; then _make ${enableParallelBuilding:+-j$NIX_BUILD_CORES} ${buildFlags[*]:-} "${buildFlagsArray[@]}"; fi
}
_makeInstall() {
	if _hasMakefile; then
		mkdir -p "$prefix"
		_make ${installFlags[*]:-} "${installFlagsArray[@]}" ${installTargets:-install}
	fi
}

_cmakeConfigure() {
	mkdir -p "${cmakeBuildDir:=build}"
	cd "$cmakeBuildDir"
	cmake "${cmakeDir:-..}" -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_BUILD_TYPE="${cmakeBuildType:-Release}" \
		${cmakeFlags[*]:-} "${cmakeFlagsArray[@]}"
}
_cmakeBuild() { cmake --build .; }
_cmakeInstall() { cmake --install .; }

_goSetup() { cd "./${modRoot:-}"; }
_goConfigure() { :; }
_goBuild() {
	if [ -z "${_goBuilt:-}" ]; then
		_goCompile "$GOPATH/bin" "${subPackages[*]:-}" "${excludedPackages[*]:-}" "${tags[*]:-}" "${ldflags[*]:-}"
	fi
}
_goInstall() {
	mkdir -p "$out"
	if [ -d "$GOPATH/bin" ]; then cp -R "$GOPATH/bin" "$out"; fi
}

_cargoSetup() { export CARGO_TARGET_DIR="$PWD/target"; }
_cargoConfigure() { :; }
_cargoBuild() {
	(
		cd "./$_cargoDir"
		cargo build --locked --offline --profile "${_cargoProfile}" ${_cargoFlags:-}
	)
}
_cargoInstall() {
	local file dir=$_cargoProfile
	if [ "$dir" = dev ]; then dir=debug; fi
	mkdir -p "$out"
	# A build.target in the project's Cargo settings adds a folder.
	for file in "$CARGO_TARGET_DIR/$dir"/* "$CARGO_TARGET_DIR"/*-*/"$dir"/*; do
		case $file in
		*.so | *.dylib | *.a) mkdir -p "$out/lib" && cp "$file" "$out/lib/" ;;
		*) if [ -f "$file" ] && [ -x "$file" ]; then installBin "$file"; fi ;;
		esac
	done
}

_npmSetup() {
	export PATH="$PATH:$PWD/node_modules/.bin"
	if [ -n "${_npmAllowScripts:-}" ]; then npm rebuild --foreground-scripts ${npmRebuildFlags[*]:-}; fi
}
_npmConfigure() { :; }
_npmBuild() {
	if [ -n "${_npmScript:-}" ] && [ -z "${dontNpmBuild:-}" ]; then
		npm run "$_npmScript" ${npmWorkspace:+--workspace="$npmWorkspace"} ${npmBuildFlags[*]:-}
	fi
}
_npmInstall() {
	if [ -n "${dontNpmInstall:-}" ]; then return; fi
	if [ -z "${dontNpmPrune:-}" ]; then _npmPrune; fi
	if [ -n "${_npmDepsOnly:-}" ]; then
		mkdir -p "$out" node_modules
		cp -RP node_modules "$out/"
	else
		mkdir -p "$out/lib/node_modules/$_npmName"
		cp -RP . "$out/lib/node_modules/$_npmName"
		_npmCommands "$out/lib/node_modules/$_npmName/${npmWorkspace:-}" "$out/bin"
	fi
}

pnpmConfigHook() {
	local _from=$PWD _name _filters=()
	cd "$_pnpmRoot"
	for _name in ${pnpmWorkspaces[*]:-}; do _filters+=("--filter=$_name"); done
	runHook prePnpmInstall
	pnpm install --offline --frozen-lockfile --ignore-scripts "${_filters[@]}" ${pnpmInstallFlags[*]:-}
	cd "$_from"
}

_pnpmPack() {
	tar -cf - -C "$_pnpmDeps" . | zstd -q -1 -o "$_pnpmDeps.tar.zst"
	mv "$_pnpmDeps.tar.zst" "$_pnpmDeps/pnpm-store.tar.zst"
}

configurePhase() {
	runHook preConfigure
	"_${_builder}Configure"
	runHook postConfigure
}

buildPhase() {
	runHook preBuild
	"_${_builder}Build"
	runHook postBuild
}

installPhase() {
	runHook preInstall
	"_${_builder}Install"
	runHook postInstall
}

fixupPhase() {
	runHook preFixup
	if [ -z "${dontPatchShebangs:-}" ] && [ -e "$out" ]; then _patchOutputShebangs; fi
	runHook postFixup
}

_runPhase() {
	case $1 in
	unpackPhase) if [ -n "${dontUnpack:-}" ]; then return; fi ;;
	patchPhase) if [ -n "${dontPatch:-}" ]; then return; fi ;;
	configurePhase) if [ -n "${dontConfigure:-}" ]; then return; fi ;;
	buildPhase) if [ -n "${dontBuild:-}" ]; then return; fi ;;
	installPhase) if [ -n "${dontInstall:-}" ]; then return; fi ;;
	fixupPhase) if [ -n "${dontFixup:-}" ]; then return; fi ;;
	checkPhase | installCheckPhase | distPhase) return ;;
	esac
	echo "Running phase: $1"
	local _script=${!1}
	eval "${_script:-$1}"
	if [ "$1" = unpackPhase ]; then cd "${sourceRoot:-.}"; fi
}

# _genericBuild runs every phase, or with "source" and "rest" those before and
# after the point where clawd fetches dependencies.
_genericBuild() {
	: "${prefix:=$out}"
	if [ -n "${buildCommand:-}" ]; then
		eval "$buildCommand"
		return
	fi
	if [ "$1" = rest ] && _isFunction "_${_builder}Setup"; then "_${_builder}Setup"; fi
	if [ "$1" = rest ] && [ -n "${_pnpmArchive:-}" ]; then _pnpmPack; fi
	local _phase _phases="${prePhases:-} unpackPhase patchPhase ${preConfigurePhases:-} configurePhase ${preBuildPhases:-}
		buildPhase ${preInstallPhases:-} installPhase ${preFixupPhases:-} fixupPhase ${postPhases:-}"
	for _phase in ${phases:-$_phases}; do
		case $1-$_phase in
		rest-unpackPhase | rest-patchPhase) ;;
		source-unpackPhase | source-patchPhase | rest-* | all-*) _runPhase "$_phase" ;;
		esac
	done
}
