"""Shorten imports, which are most of what a test's subprocess does. See ../conftest.py."""

import gc
import sys

# jsonschema imports this if it can, and it takes two seconds to build parsers that we never use.
sys.modules.setdefault("rfc3987_syntax", None)
# A full collection walks every module that has been imported, so make those rare.
gc.set_threshold(50_000)
