"""Tells configure about the interpreter: ask.py include | extension | site PREFIX."""

import site
import sys
import sysconfig
from pathlib import Path


def site_folder(prefix: Path) -> Path:
    """Return where packages go within `prefix`: if possible, a folder that Python searches."""
    for folder in map(Path, site.getsitepackages()):
        if folder.is_relative_to(prefix / sys.platlibdir):
            return folder.relative_to(prefix)
    return Path(sys.platlibdir, f"python{sysconfig.get_python_version()}", "site-packages")


if sys.argv[1] == "site":
    print(site_folder(Path(sys.argv[2])))
elif sys.argv[1] == "include":
    print(sysconfig.get_path("include"))
else:
    print(sysconfig.get_config_var("EXT_SUFFIX"))
