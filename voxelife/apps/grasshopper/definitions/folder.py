"""Write the definitions and the script to a folder. A checksum shows which are still unedited."""

import os
import re
import shutil
import sys
import sysconfig
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path

from voxelife.apps.grasshopper.definitions.canvas import ghx_text
from voxelife.apps.grasshopper.definitions.examples import definitions
from voxelife.core.ownership import Guard
from voxelife_exporters.runtime.staging import staged, writing

HERE = Path(__file__).parent
SCRIPT_NAME = "voxelife_component.py"
# It is in the installed package, or in the checkout.
SCRIPT = (HERE if (HERE / SCRIPT_NAME).is_file() else HERE.parents[3] / "rhino") / SCRIPT_NAME
NO_FOLDER = 'PROGRAM_FOLDER = ""'
SIGNATURE, DIGITS = "Written by voxelife, checksum ", 8
UNSIGNED = SIGNATURE + "0" * DIGITS


def definition_files(port: int, script: str) -> dict[str, bytes]:
    """Return the content of each .ghx file, by its name."""
    made = definitions(f"http://127.0.0.1:{port}", script)
    return {name: _signed(ghx_text(name, each, UNSIGNED).encode()) for name, each in made.items()}


def write_definitions(folder: Path, port: int) -> list[Path]:
    """Write all the files or none, with the path of this installation filled in."""
    script = SCRIPT.read_text("utf-8").replace(NO_FOLDER, f"PROGRAM_FOLDER = {program_folder()!a}")
    files = definition_files(port, script)
    files[SCRIPT_NAME] = _signed(f"{script}\n# {UNSIGNED}\n".encode())
    guard = Guard([SCRIPT])
    for name in files:
        guard.require(folder / name, is_ours=_is_unedited(folder / name))
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as all_or_none:
        for name, content in files.items():
            all_or_none.enter_context(staged(folder / name)).write_bytes(content)
    return [folder / name for name in files]


def program_folder() -> str:
    """Return the folder of the `voxelife` program that is running, or '' if there is none."""
    folders = [str(Path(sys.argv[0]).parent), sysconfig.get_path("scripts")]
    found = shutil.which("voxelife", path=os.pathsep.join(folders))
    return str(Path(found).absolute().parent) if found else ""


def _signed(content: bytes) -> bytes:
    checksum = sha256(content).hexdigest()[:DIGITS]
    return content.replace(UNSIGNED.encode(), f"{SIGNATURE}{checksum}".encode())


def _is_unedited(path: Path) -> bool:
    with suppress(OSError):
        content = path.read_bytes() if path.is_file() else b""
        pattern = f"{SIGNATURE}[0-9a-f]{{{DIGITS}}}".encode()
        unsigned, count = re.subn(pattern, UNSIGNED.encode(), content)
        return count == 1 and _signed(unsigned) == content
    return False
