"""Gives a script its own folder to import from, which PYTHONSAFEPATH takes away with the working folder."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

sys.path.remove(os.path.dirname(__file__))

# This module stands in front of any that the installation has.
hidden = PathFinder.find_spec("sitecustomize")
if hidden and hidden.loader:
    hidden.loader.exec_module(module_from_spec(hidden))

script = getattr(sys, "argv", [""])[0]
# With -m and -c, that option stands in the script's place.
if getattr(sys.flags, "safe_path", False) and not script.startswith("-") and os.path.isfile(script):
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
