"""What the rig downloads is made once, and kept in a cache folder."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


class Unavailable(Exception):
    """This machine cannot run the rig. The message says what it lacks."""


def cached(folder: Path, recipe: Sequence[str], make: Callable[[Path, Path], None]) -> Path:
    """Returns `folder`. Unless it was made from the same recipe, make(scratch, kept) runs first,
    and the folder `kept` that it creates takes its place."""
    stamp, wanted = folder / "recipe.txt", "\n".join(recipe) + "\n"
    if not stamp.is_file() or stamp.read_text() != wanted:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as name:
            scratch = Path(name).resolve()
            kept = scratch / "kept"
            make(scratch, kept)
            (kept / stamp.name).write_text(wanted)
            shutil.rmtree(folder, ignore_errors=True)
            kept.rename(folder)  # last, so that an interrupted download is never taken for a cache
    return folder.resolve()


def output(folder: Path, *command: str | Path) -> str:
    """Runs a system tool in `folder`. Raises RuntimeError if it fails."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False,
                          env={**os.environ, "PATH": SYSTEM_PATH, "LC_ALL": "C"}, umask=0o022)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))}: {done.stderr.strip()}")
    return done.stdout
