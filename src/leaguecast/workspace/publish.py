"""Putting a site in its folder, among files that may be somebody else's.

A reader sees all of a change or none of it. A copy made of hard links is exchanged with the folder
in one system call, and exchanged back when the folder is ready.
"""

import ctypes
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath

from leaguecast.base.files import write_atomically
from leaguecast.errors import LeaguecastError, warn
from leaguecast.workspace.lock import LOCK, locked

MANIFEST = ".leaguecast.json"
_DRAFT = ".leaguecast.part"
_OWN_FILES = (MANIFEST, _DRAFT, LOCK)
_DELETERS = 16  # threads, as each file that is deleted may wait on the disk
_SPARE = ".{}.leaguecast-spare"  # the copy's name, beside the site, while it is not standing in
_NOTHING = "no file"
_MOST_ENTRIES = 50_000  # a larger folder is somebody's home, not a site
_HERE, _EXCHANGE = -100, 2  # AT_FDCWD; RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS
Written = dict[str, list[str]]  # by path, the digests that mark a file as ours and unedited


def publish(folder: str | os.PathLike[str], files: Mapping[str, bytes]) -> list[str]:
    """Make a folder hold these files, by relative path, in place of those published before.

    A file that this function did not write, or that has been edited since, is left alone.

    Args:
        folder: The site's folder, which is made if need be.
        files: Each file's content, as `render_site` gives them.

    Returns:
        The paths that were left alone, about which there is also a warning.

    Examples:
        >>> import leaguecast as lc
        >>> lc.publish("site", {"index.html": b"<h1>Round 1</h1>"})
        []
    """
    for name in files:
        if not _stays_inside(name):
            raise LeaguecastError(f"'{name}' is no path inside a site's folder.")
    site = Path(folder).resolve()
    if site.exists() and not site.is_dir():
        raise LeaguecastError(f"{folder}: this is a file. Name a folder for the site.")
    site.mkdir(parents=True, exist_ok=True)
    with locked(site):
        _clear_spare(site)
        written = _read_manifest(site)
        kept, stale, digests = [], {}, {}
        for name, content in files.items():
            found, digest = _found_at(site, name), _digest(content)
            if found not in (_NOTHING, digest, *written.get(name, ())):
                kept.append(name)
                continue
            digests[name] = [digest]
            if found != digest:
                stale[name] = content
        if stale or written != digests:
            with _out_of_sight(site) if written else nullcontext(site) as place:
                _replace(place, stale, written, digests)
            _clear_spare(site)
    if kept:
        listing = ", ".join(kept[:5]) + (" and more" if len(kept) > 5 else "")
        warn(
            f"{folder}: kept {listing}, which leaguecast did not write or which you have edited. "
            "Delete a file to have it written afresh."
        )
    return kept


def _replace(site: Path, stale: Mapping[str, bytes], old: Written, new: Written) -> None:
    """Each step leaves every file whole and every link good, for when this is done in place."""
    both = {name: sorted({*old.get(name, ()), *new.get(name, ())}) for name in old | new}
    _write(site, MANIFEST, json.dumps(both).encode())
    # New pages go before the old ones that link to them, and the front page last.
    for name in sorted(stale, key=lambda name: (name == "index.html", name in old)):
        _write(site, name, stale[name])
    for name in old.keys() - new.keys():
        if _is_ours(site, name, old):
            (site / name).unlink()
            with suppress(OSError):
                for parent in Path(name).parents[:-1]:
                    (site / parent).rmdir()
    _write(site, MANIFEST, json.dumps(new, indent=0, sort_keys=True).encode())


def _write(site: Path, name: str, content: bytes) -> None:
    """By renaming: writing to the file itself would change the spare copy's link to it too."""
    write_atomically(site / name, content, draft=site / _DRAFT)


def _clear_spare(site: Path) -> None:
    """Remove the spare copy, first rescuing whatever another program saved to it meanwhile."""
    spare = site.with_name(_SPARE.format(site.name))
    if spare.is_symlink() or not spare.is_dir():
        return
    written, unwanted = _read_manifest(spare), []
    for path in [each for each in spare.rglob("*") if each.is_symlink() or not each.is_dir()]:
        name, saved = path.relative_to(spare).as_posix(), path.lstat().st_mtime
        twin = site / name
        newer = not twin.is_symlink() and (not twin.exists() or saved > twin.stat().st_mtime)
        if newer and name not in _OWN_FILES and not _is_ours(spare, name, written):
            twin.parent.mkdir(parents=True, exist_ok=True)
            path.replace(twin)
        elif name != MANIFEST:  # which goes last, as it tells what is ours
            unwanted.append(path)
    with ThreadPoolExecutor(_DELETERS) as pool:
        list(pool.map(Path.unlink, unwanted))
    shutil.rmtree(spare)


def _read_manifest(site: Path) -> Written:
    """With no readable manifest, no file counts as ours."""
    try:
        listed = json.loads((site / MANIFEST).read_bytes())
        return {name: [*map(str, marks)] for name, marks in listed.items() if _stays_inside(name)}
    except (FileNotFoundError, ValueError, AttributeError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    plain = path.as_posix() == name and "\\" not in name and "\0" not in name
    relative = bool(path.parts) and ".." not in path.parts and not PureWindowsPath(name).anchor
    return plain and relative and name not in _OWN_FILES


def _is_ours(site: Path, name: str, written: Written) -> bool:
    return name in written and _found_at(site, name) in written[name]


def _found_at(site: Path, name: str) -> str | None:
    """A file's digest, or `_NOTHING`. None where a link, a folder or a file is in the way."""
    path = site / name
    if path.resolve() != path:
        return None
    if path.is_file():
        return _digest(path.read_bytes())
    blocked = path.exists() or any((site / parent).is_file() for parent in Path(name).parents)
    return None if blocked else _NOTHING


@contextmanager
def _out_of_sight(folder: Path) -> Iterator[Path]:
    """Where to change the folder. That is in place where the system has no way to exchange."""
    spare = folder.with_name(_SPARE.format(folder.name))
    try:
        small = next(islice(folder.rglob("*"), _MOST_ENTRIES, None), None) is None
        if small:
            shutil.copytree(folder, spare, symlinks=True, copy_function=os.link)
        hidden = small and _exchange(folder, spare)
    except OSError:  # no hard links, a mount point, or a parent that cannot be written to
        hidden = False
    yield spare if hidden else folder
    if hidden and not _exchange(folder, spare):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(folder))


def _exchange(one: Path, other: Path) -> bool:
    if sys.platform == "win32":
        return False
    libc, first, second = ctypes.CDLL(None, use_errno=True), bytes(one), bytes(other)
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(_HERE, first, _HERE, second, _EXCHANGE) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(first, second, _EXCHANGE) == 0
