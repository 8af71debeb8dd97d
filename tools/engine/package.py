"""Makes a package of the engine, ready for a game's project. Usage: package.py KIND BUILD FOLDER

BUILD is meson's folder, with the target `engine` built. FOLDER is made anew.
"""

import base64
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGES = ROOT / "daemon/gateway/web/pages"
HEADER = HERE / "affect_engine.h"
EXPORTS = re.findall(r"\b(affect_engine_\w+)\(", HEADER.read_text())
LAYERS = ("base", "signal", "features", "estimate", "control", "engine")
FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-ffp-contract=off", "-Wall", f"-I{ROOT}", f"-I{HERE}/json"]
# mingw has no lgamma_r, and checks formats against Microsoft's printf although it links its own.
MINGW = [
    "x86_64-w64-mingw32-gcc-posix",
    "-Dlgamma_r(x,sign)=((void)(sign),lgamma(x))",
    "-Wno-format",
]
WASM_STACK_BYTES = 256 * 1024
# The Debian packages whose code ends up in each kind of package.
CONTAINS = {
    "linux": ["libjsmn-dev"],
    "python": ["libjsmn-dev", "mingw-w64-common"],
    "windows": ["libjsmn-dev", "mingw-w64-common"],
    "unity": ["libjsmn-dev", "mingw-w64-common"],
    "npm": ["libjsmn-dev", "wasi-libc"],
    "page": ["libjsmn-dev", "wasi-libc", "libjs-three", "libjs-dygraphs"],
}
PKG_CONFIG = """prefix=${pcfiledir}
Name: libaffect-engine
Description: affectd's engine inside a game
Version: 1.1.0
Cflags: -I${prefix}
Libs: -L${prefix} -laffect-engine
Libs.private: -lm
"""
UNITY_PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first: {{Any: }}
    second: {{enabled: 0}}
  - first: {{Editor: Editor}}
    second: {{enabled: 1, settings: {{CPU: x86_64, OS: {system}}}}}
  - first: {{Standalone: {player}}}
    second: {{enabled: 1, settings: {{CPU: x86_64}}}}
"""
UNITY_IMPORTERS = {
    ".dll": UNITY_PLUGIN.format(system="Windows", player="Win64"),
    ".so": UNITY_PLUGIN.format(system="Linux", player="Linux64"),
    "": "folderAsset: yes\n",
}


def run(*command: str | Path, folder: Path | None = None) -> None:
    subprocess.run(command, check=True, cwd=folder)


def copy_into(folder: Path, *paths: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        shutil.copy(path, folder)


def cross_compile(build: Path, compiler: str, *options: str | Path) -> None:
    sources = [p for layer in LAYERS for p in sorted(ROOT.glob(f"model/{layer}/*.c"))]
    sources.remove(ROOT / "model/base/memory.c")  # it ends the program, so the engine leaves it be
    sources += [HERE / name for name in (HERE / "sources.txt").read_text().split()]
    sources.append(build / "tools/engine/shipped_models.c")
    # The rest of /usr/include is for this machine alone.
    with tempfile.TemporaryDirectory() as headers:
        shutil.copy("/usr/include/jsmn.h", headers)
        run(compiler, *FLAGS, "-isystem", headers, *sources, *options)


def add_so(build: Path, folder: Path) -> None:
    copy_into(folder, build / "tools/engine/libaffect-engine.so")


def add_dll(build: Path, folder: Path, *options: str) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".def") as exports:
        exports.write("\n".join(["LIBRARY affect-engine.dll", "EXPORTS", *EXPORTS, ""]))
        exports.flush()
        output = ["-O2", "-shared", "-static", "-s", "-o", str(folder / "affect-engine.dll")]
        cross_compile(build, *MINGW, exports.name, *output, *options)


def add_module(build: Path, folder: Path) -> None:
    """The module holds its WebAssembly as text, so no server or bundler needs to know of it."""
    binary = folder / "affect-engine.wasm"
    exports = [f"-Wl,--export={name}" for name in (*EXPORTS, "malloc", "free")]
    target = ["--target=wasm32-wasi", "-mexec-model=reactor", "-Os", "-flto", "-Wl,--strip-all"]
    stack = ["-Wl,--stack-first", f"-Wl,-z,stack-size={WASM_STACK_BYTES}"]
    cross_compile(build, "clang", *target, *stack, *exports, "-o", binary)
    text = base64.b64encode(binary.read_bytes()).decode()
    (folder / "binary.js").write_text(f'export default "{text}";\n')
    copy_into(folder, HERE / "js/affect-engine.js")


def linux(build: Path, folder: Path) -> None:
    built = build / "tools/engine"
    copy_into(folder, HEADER, HERE / "README.md", built / "libaffect-engine.a")
    copy_into(folder, built / "libaffect-engine.so.1")
    (folder / "libaffect-engine.so").symlink_to("libaffect-engine.so.1")
    (folder / "affect-engine.pc").write_text(PKG_CONFIG)


def python(build: Path, folder: Path) -> None:
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(HERE / "python", folder, dirs_exist_ok=True, ignore=unwanted)
    add_so(build, folder / "affect_engine")
    add_dll(build, folder / "affect_engine")


def windows(build: Path, folder: Path) -> None:
    copy_into(folder, HEADER, HERE / "README.md", HERE / "unity/Runtime/AffectEngine.cs")
    add_dll(build, folder, f"-Wl,--out-implib,{folder}/affect-engine.lib")


def unity(build: Path, folder: Path) -> None:
    shutil.copytree(HERE / "unity", folder, dirs_exist_ok=True)
    add_so(build, folder / "Plugins")
    add_dll(build, folder / "Plugins")
    # Scenes refer to a script by its GUID, which must not change from build to build.
    for path in list(folder.rglob("*")):
        guid = uuid.uuid5(uuid.NAMESPACE_URL, f"org.affectd.engine/{path.relative_to(folder)}").hex
        importer = UNITY_IMPORTERS.get(path.suffix, "")
        Path(f"{path}.meta").write_text(f"fileFormatVersion: 2\nguid: {guid}\n{importer}")


def npm(build: Path, folder: Path) -> None:
    add_module(build, folder)
    copy_into(folder, HERE / "js/package.json", HERE / "js/README.md")
    tsc = ROOT / ".ci/js/node_modules/.bin/tsc"
    types = "--allowJs --declaration --emitDeclarationOnly --strict --target es2022 --module es2022"
    source = HERE / "js/affect-engine.js"
    run(
        tsc, source, *types.split(), "--moduleResolution", "bundler", "--outDir", ".", folder=folder
    )
    subprocess.run(["npm", "pack", "--silent"], check=True, cwd=folder, stdout=subprocess.DEVNULL)


def page(build: Path, folder: Path) -> None:
    add_module(build, folder)
    (folder / "affect-engine.wasm").unlink()
    copy_into(folder, *(HERE / "page").iterdir())
    debian = Path("/usr/share/javascript")
    copy_into(folder / "lib", debian / "three/three.module.js", debian / "dygraphs/dygraph.min.js")
    # What it shares with the daemon's pages: whatever its files name, and so on from there.
    unread = list((HERE / "page").iterdir())
    while unread:
        source = unread.pop()
        home = source.parent if source.is_relative_to(PAGES) else PAGES
        for name in re.findall(r'(?:from |href=)"(\.[^"]+)"', source.read_text()):
            named = (home / name).resolve()
            if named.exists() and not (copy := folder / named.relative_to(PAGES)).exists():
                copy.parent.mkdir(exist_ok=True)
                copy.write_text(
                    named.read_text().replace("/lib/three.js", "../lib/three.module.js")
                )
                unread.append(named)


def main(kind: str, build: str, output: str) -> None:
    make = {each.__name__: each for each in (linux, python, windows, unity, npm, page)}[kind]
    folder = Path(output).resolve()
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    others = [Path("/usr/share/doc", name, "copyright") for name in CONTAINS[kind]]
    (folder / "LICENSES.txt").write_text(
        "\n".join(p.read_text() for p in (ROOT / "LICENSE", *others))
    )
    make(Path(build).resolve(), folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
