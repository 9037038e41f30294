"""The Django project: settings, URLs, accounts, and the commands that run the server."""

import sys
from pathlib import Path

# A wheel keeps the apps, templates and static files in a private folder, because a top-level `datasets`
# would overwrite the well-known package of that name. In a checkout they lie beside this package.
_BUNDLED = Path(__file__).resolve().parent / "_bundled"
ROOT = _BUNDLED if _BUNDLED.is_dir() else Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
