#!/usr/bin/env python
"""Django's management commands, with Linkwright's settings."""

import sys

from recordlinkage_site.cli import manage

if __name__ == "__main__":
    manage(sys.argv[1:], prog_name="manage.py")
