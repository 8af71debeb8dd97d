"""Run by `meson install`: points the links in installed pages at the installed files.

A link to a file that is not installed under the folder given becomes plain text.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LINK = re.compile(r"\[([^\]]*)\]\((?![a-z]+:)([^)#\s]+)(#[^)\s]*)?\)")


def staged(path: str) -> Path:
    return Path(os.environ.get("DESTDIR", "") + path)


def installed_files(within: str) -> Iterator[tuple[Path, Path]]:
    """Each source file or folder, and its copy."""
    listing = Path(os.environ["MESON_BUILD_ROOT"], "meson-info/intro-installed.json")
    for source, copy in json.loads(listing.read_text()).items():
        if Path(copy).is_relative_to(within):
            for path in (Path(source), *Path(source).rglob("*")):
                if (target := staged(copy) / path.relative_to(source)).exists():
                    yield path.resolve(), target


def relink(page: Path, copies: dict[Path, Path]) -> str:
    def replace(link: re.Match[str]) -> str:
        target = copies.get((page.parent / link[2]).resolve())
        if not target:
            return link[1]
        return f"[{link[1]}]({os.path.relpath(target, copies[page].parent)}{link[3] or ''})"

    return LINK.sub(replace, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    found = dict(installed_files(sys.argv[1]))
    for source_page in (path for path in found if path.suffix == ".md"):
        found[source_page].write_text(relink(source_page, found), encoding="utf-8")
